"""Objects of Dynamic Resource Allocation for tests."""

from tests.objects import api_object, pod

VERSION = "resource.k8s.io/v1"
DRIVER = "gpu.test"
PREFIX = "deviceclass.resource.kubernetes.io/"


def cel(*expressions):
    return [{"cel": {"expression": expression}} for expression in expressions]


def device_class(name, *expressions, **spec):
    return api_object("DeviceClass", name, VERSION, spec={"selectors": cel(*expressions), **spec})


def resource_slice(name, on, devices, *, driver=DRIVER, pool=None, generation=1, slices=1, **spec):
    """`devices` is a list, or a number of plain ones."""
    devices = [{"name": f"{name}-{n}"} for n in range(devices)] if isinstance(devices, int) else devices
    about = {"name": pool or name, "generation": generation, "resourceSliceCount": slices}
    return api_object(
        "ResourceSlice",
        name,
        VERSION,
        spec={
            "driver": driver,
            "pool": about,
            "devices": devices,
            **({"nodeName": on} if on else {}),
            **spec,
        },
    )


def asking(name, **exactly):
    return {"devices": {"requests": [{"name": "r", "exactly": {"deviceClassName": name, **exactly}}]}}


def claim(name, class_name="gpu", *held, namespace="default", **exactly):
    """`held` are the results of its allocation, each a pool and a device with any further fields."""
    made = api_object("ResourceClaim", name, VERSION, namespace, spec=asking(class_name, **exactly))
    results = [
        {"request": "r", "driver": DRIVER, "pool": pool, "device": device, **dict(*more)}
        for pool, device, *more in held
    ]
    return made | ({"status": {"allocation": {"devices": {"results": results}}}} if held else {})


def claiming(name, on, claim_name, *, generated=False, **settings):
    if generated:
        status = {"resourceClaimStatuses": [{"name": "d", "resourceClaimName": claim_name}]}
        return pod(
            name,
            on,
            resourceClaims=[{"name": "d", "resourceClaimTemplateName": "t"}],
            status=status,
            **settings,
        )
    return pod(name, on, resourceClaims=[{"name": "d", "resourceClaimName": claim_name}], **settings)
