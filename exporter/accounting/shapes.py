"""Pod sizes as users write them: `cpu=2,memory=4Gi`."""

from exporter.accounting.quantity import CPU, MEMORY, STORAGE, is_device, is_hugepages, parse_milli, to_units


def check_container_resource(name: str) -> None:
    """Raise ValueError unless the API server would let a container ask for this."""
    if name not in (CPU, MEMORY, STORAGE) and not is_hugepages(name) and not is_device(name):
        raise ValueError(
            f"unknown resource {name!r}: use cpu, memory, ephemeral-storage, hugepages-SIZE "
            "or a name with a domain, such as nvidia.com/gpu"
        )


def parse_shape(text: str) -> dict[str, int]:
    """Millicores and whole units. Raises ValueError with the cause."""
    milli: dict[str, int] = {}
    for part in text.split(","):
        name, equals, amount = (piece.strip() for piece in part.partition("="))
        if not equals:
            raise ValueError(f"{part!r} is not RESOURCE=AMOUNT, as in cpu=2,memory=4Gi")
        check_container_resource(name)
        if name in milli:
            raise ValueError(f"{name} is given twice")
        milli[name] = parse_milli(amount)
        if name != CPU and amount.endswith("m"):
            raise ValueError(f"in {name}={amount}, m means thousandths: write M or Mi for megabytes")
        if is_device(name) and milli[name] % 1000:
            raise ValueError(f"{name} comes in whole units, not {amount}")
    return to_units(milli)
