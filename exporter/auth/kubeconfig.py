"""Finding the cluster as kubectl does: `--kubeconfig`, KUBECONFIG, ~/.kube/config, then in-cluster.

The `kubernetes` package's `load_kube_config` is not used: it takes the wrong context from several files,
swallows plugin failures, writes keys to disk and may rewrite the kubeconfig.
"""

import base64
import dataclasses
import os
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
import yaml
from yarl import URL

from exporter.auth.proxies import proxy_from_environment
from exporter.auth.target import Material, Plugin, Target
from exporter.errors import UserError

T = TypeVar("T")


class _Loader(yaml.composer.Composer, yaml.CSafeLoader):
    """libyaml's parser, which takes JSON with tabs, under Python's composer, which survives deep nesting."""

    def __init__(self, data: bytes) -> None:
        yaml.CSafeLoader.__init__(self, data)
        yaml.composer.Composer.__init__(self)


class _File(msgspec.Struct, rename="kebab"):
    current_context: str | None = None
    contexts: list[dict[str, Any]] | None = None
    clusters: list[dict[str, Any]] | None = None
    users: list[dict[str, Any]] | None = None


class _Context(msgspec.Struct):
    cluster: str = ""
    user: str = ""
    namespace: str = ""


class _Cluster(msgspec.Struct, rename="kebab"):
    server: str = ""
    certificate_authority: str = ""
    certificate_authority_data: str = ""
    insecure_skip_tls_verify: bool = False
    tls_server_name: str = ""
    proxy_url: str = ""
    disable_compression: bool = False
    extensions: list[dict[str, Any]] = []


class _Variable(msgspec.Struct):
    name: str
    value: str | None = None


class _Exec(msgspec.Struct, rename="camel"):
    command: str
    api_version: str
    args: list[str] | None = None
    env: list[_Variable] | None = None
    provide_cluster_info: bool | None = None
    install_hint: str | None = None
    interactive_mode: str | None = None


class _Provider(msgspec.Struct):
    name: str
    config: dict[str, str | None] | None = None


class _User(msgspec.Struct, rename="kebab"):
    token: str = ""
    token_file: str = msgspec.field(default="", name="tokenFile")
    client_certificate: str = ""
    client_certificate_data: str = ""
    client_key: str = ""
    client_key_data: str = ""
    username: str = ""
    password: str = ""
    exec: _Exec | None = None
    auth_provider: _Provider | None = None
    as_user: str = msgspec.field(default="", name="as")
    as_uid: str = ""
    as_groups: list[str] = []
    as_user_extra: dict[str, list[str]] = {}


def find_target(kubeconfig: str | None, context: str | None) -> Target:
    if kubeconfig is not None:
        return _from_files([Path(kubeconfig)], context)
    listed = [Path(path) for path in os.environ.get("KUBECONFIG", "").split(os.pathsep) if path]
    candidates = listed or [Path("~/.kube/config")]
    expanded = [Path(os.path.expanduser(path)) for path in candidates]  # noqa: PTH111  # Path's form can raise.
    if found := [path for path in expanded if path.exists()]:
        return _from_files(found, context)
    if context is None and os.environ.get("KUBERNETES_SERVICE_HOST"):
        return _in_cluster()
    raise UserError(
        f"no kubeconfig at {', '.join(map(str, candidates))}: give --kubeconfig, --from-file or --demo"
    )


def _in_cluster() -> Target:
    from exporter.auth.in_cluster import in_cluster_target  # Only a pod pays for importing multiprocessing.

    target = in_cluster_target()
    proxy = _url(proxy_from_environment(URL(target.server)), "the proxy variable", _PROXY_SCHEMES)
    return dataclasses.replace(target, proxy=proxy)


def _read(path: Path) -> _File:
    try:
        return msgspec.convert(_Loader(path.read_bytes()).get_single_data() or {}, _File)
    except OSError as error:
        raise UserError(f"cannot read kubeconfig {path}: {error.strerror}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        # The parser's own message quotes the line, which may hold a token.
        mark = getattr(error, "problem_mark", None)
        cause = error if isinstance(error, msgspec.ValidationError) else "it is not valid YAML"
        raise UserError(f"kubeconfig {path}{f', line {mark.line + 1}' if mark else ''}: {cause}") from None


def _entry(files: dict[Path, _File], kind: str, name: str, shape: type[T]) -> tuple[T, Path]:
    """The first entry of that name, and the folder that its paths are relative to."""
    for path, file in files.items():
        named = [entry for entry in getattr(file, f"{kind}s") or [] if entry.get("name") == name]
        if len(named) > 1:
            raise UserError(f"kubeconfig {path} has more than one {kind} named {name!r}")
        if named:
            try:
                fields = msgspec.convert(named[0].get(kind) or {}, dict[str, Any])
                given = {key: value for key, value in fields.items() if value is not None}
                return msgspec.convert(given, shape), path.absolute().parent
            except msgspec.ValidationError as error:
                raise UserError(f"kubeconfig {path}, {kind} {name!r}: {error}") from None
    known = [str(entry.get("name")) for file in files.values() for entry in getattr(file, f"{kind}s") or []]
    raise UserError(
        f"no {kind} named {name!r} in {', '.join(map(str, files))}; it has {', '.join(known[:10]) or 'none'}"
    )


def _from_files(paths: list[Path], context_name: str | None) -> Target:
    files = {path: _read(path) for path in paths}
    name = context_name or next((file.current_context for file in files.values() if file.current_context), "")
    if not name:
        if os.environ.get("KUBERNETES_SERVICE_HOST"):
            return _in_cluster()
        raise UserError(f"no current context in {', '.join(map(str, paths))}: give --context")
    context, _ = _entry(files, "context", name, _Context)
    cluster, cluster_folder = _entry(files, "cluster", context.cluster, _Cluster)
    has_user = any(entry.get("name") == context.user for file in files.values() for entry in file.users or [])
    user, folder = _entry(files, "user", context.user, _User) if has_user else (_User(), Path())
    if not cluster.server:
        raise UserError(f"cluster {context.cluster!r} has no server")
    authority = _material(
        "certificate-authority",
        cluster.certificate_authority_data,
        cluster.certificate_authority,
        cluster_folder,
    )
    if authority and cluster.insecure_skip_tls_verify:
        raise UserError(f"cluster {context.cluster!r} has both a CA and insecure-skip-tls-verify")
    secured = authority or cluster.insecure_skip_tls_verify or user.client_key or user.client_key_data
    server = cluster.server if "://" in cluster.server else f"http{'s' if secured else ''}://{cluster.server}"
    server = _url(server, f"the server of cluster {context.cluster!r}", ("https", "http")).rstrip("/")
    proxy = _url(cluster.proxy_url or proxy_from_environment(URL(server)), "the proxy", _PROXY_SCHEMES)
    may_compress = not cluster.disable_compression
    if URL(server).scheme == "http":
        # kubectl sends no credentials in the clear.
        return Target(
            server, context.namespace, proxy=proxy, may_compress=may_compress, headers=_impersonation(user)
        )
    token = _token(user, folder)
    certificate = _material(
        "client-certificate", user.client_certificate_data, user.client_certificate, folder
    )
    key = _material("client-key", user.client_key_data, user.client_key, folder)
    if bool(certificate) != bool(key):
        raise UserError(f"user {context.user!r} needs both a client certificate and its key")
    if token and user.username:
        raise UserError(f"user {context.user!r} has both a token and a password")
    basic = base64.b64encode(f"{user.username}:{user.password}".encode()).decode()
    plugin = user.exec if not (token or certificate or user.username) else None
    return Target(
        server,
        context.namespace,
        authority=authority,
        insecure=cluster.insecure_skip_tls_verify,
        server_name=cluster.tls_server_name,
        proxy=proxy,
        may_compress=may_compress,
        token=token,
        certificate=certificate,
        key=key,
        plugin=_plugin(plugin, folder, cluster, authority) if plugin else None,
        headers=_impersonation(user) + ([("Authorization", f"Basic {basic}")] if user.username else []),
    )


_PROXY_SCHEMES = ("http", "https", "socks5")


def _url(text: str, what: str, schemes: tuple[str, ...]) -> str:
    """The text, if it is empty or a usable URL. It is never quoted back, as it may hold a password."""
    try:
        url = URL(text)
        if not text or (url.scheme in schemes and url.host):
            return text if schemes is _PROXY_SCHEMES else str(url.with_user(None))
    except ValueError:
        pass
    raise UserError(f"{what} is not a URL that starts with {' or '.join(f'{s}://' for s in schemes)}")


def _material(field: str, data: str, file: str, folder: Path) -> Material:
    if data:
        try:
            return base64.b64decode("".join(data.split()), validate=True)
        except ValueError:
            raise UserError(f"{field}-data in the kubeconfig is not base64") from None
    if file and not os.access(folder / file, os.R_OK):
        raise UserError(f"cannot read the kubeconfig's {field} {folder / file}")
    return folder / file if file else None


def _token(user: _User, folder: Path) -> Material:
    if provider := user.auth_provider:
        token = (provider.config or {}).get("id-token")
        if provider.name != "oidc" or not token:
            raise UserError(f"auth-provider {provider.name!r} is not supported: use its exec plugin")
        return token.encode()
    if user.token_file and (not user.token or (folder / user.token_file).exists()):
        return _material("tokenFile", "", user.token_file, folder)
    return user.token.encode() or None


def _impersonation(user: _User) -> list[tuple[str, str]]:
    headers = [("Impersonate-User", user.as_user), ("Impersonate-Uid", user.as_uid)]
    headers += [("Impersonate-Group", group) for group in user.as_groups]
    for key, values in user.as_user_extra.items():
        headers += [(f"Impersonate-Extra-{quote(key, safe='')}", value) for value in values]
    if not all(value.isprintable() for _, value in headers):
        raise UserError("the user or group to impersonate holds a control character")
    return [(name, value) for name, value in headers if value]


def _plugin(config: _Exec, folder: Path, cluster: _Cluster, authority: Material) -> Plugin:
    if config.interactive_mode == "Always":
        raise UserError(f"credential plugin {config.command} needs a terminal (interactiveMode: Always)")
    env = {**os.environ, **{variable.name: variable.value or "" for variable in config.env or ()}}
    command = str(folder / config.command) if os.sep in config.command else config.command
    info = None
    if config.provide_cluster_info:
        pem = authority.read_bytes() if isinstance(authority, Path) else authority
        extensions = {entry.get("name"): entry.get("extension") for entry in cluster.extensions}
        fields = {
            "server": cluster.server,
            "tls-server-name": cluster.tls_server_name,
            "insecure-skip-tls-verify": cluster.insecure_skip_tls_verify,
            "certificate-authority-data": pem,
            "proxy-url": cluster.proxy_url,
            "disable-compression": cluster.disable_compression,
            "config": extensions.get("client.authentication.k8s.io/exec"),
        }
        info = {name: value for name, value in fields.items() if value}
    return Plugin([command, *(config.args or ())], env, config.api_version, info, config.install_hint or "")
