"""From volumes, claims and CSI nodes to what placement reads."""

import sys

from exporter.accounting.amounts import shared
from exporter.accounting.quantity import Amounts
from exporter.api import schema_pb2 as pb
from exporter.api.constraints import node_terms_of, storage_class_of
from exporter.api.messages import labels_of, parse, text
from exporter.memo import Memo
from exporter.placement.constraints import Claim, Volume
from exporter.placement.filters.volumes import TOPOLOGY_LABELS

_BOUND_ANNOTATION = "pv.kubernetes.io/bind-completed"
# The CSI drivers that have taken over the in-tree disks, and whose attach limits those count against.
_MIGRATED = {
    "awsElasticBlockStore": "ebs.csi.aws.com",
    "gcePersistentDisk": "pd.csi.storage.gke.io",
    "azureDisk": "disk.csi.azure.com",
    "cinder": "cinder.csi.openstack.org",
    "vsphereVolume": "csi.vsphere.vmware.com",
}


def _volume(data: bytes) -> Volume:
    volume = parse(pb.PersistentVolume, data)
    spec, labels = volume.spec, labels_of(volume.metadata.labels[:])
    migrated = [_MIGRATED[field.name] for field, _ in spec.source.ListFields() if field.name in _MIGRATED]
    return Volume(
        node_terms=node_terms_of(spec.nodeAffinity.required)
        if spec.nodeAffinity.HasField("required")
        else None,
        topology=tuple((key, labels[key]) for key in TOPOLOGY_LABELS if labels.get(key)),
        driver=migrated[0] if migrated else text(spec.source.csi.driver),
        storage_class=text(spec.storageClassName),
    )


_volumes = Memo(_volume, max_bytes=2**20)


def decode_volume(volume: pb.PersistentVolume) -> Volume:
    """This consumes `volume`. Without its name, it has the same bytes as the others in its zone."""
    volume.metadata.name = volume.metadata.resourceVersion = ""
    return _volumes[volume.SerializeToString()]


def decode_claim(claim: pb.PersistentVolumeClaim) -> Claim:
    meta, spec = claim.metadata, claim.spec
    is_bound = _BOUND_ANNOTATION in [annotation.key for annotation in meta.annotations[:]]
    pods = [owner.name for owner in meta.ownerReferences[:] if owner.controller and owner.kind == "Pod"]
    storage_class = storage_class_of(spec)
    return Claim(
        volume=text(spec.volumeName),
        is_bound=is_bound and bool(spec.volumeName),
        storage_class=storage_class and sys.intern(storage_class),
        one_pod_only="ReadWriteOncePod" in spec.accessModes[:],
        pod=text(pods[0]) if pods else "",
    )


def decode_csi_node(node: pb.CSINode) -> Amounts:
    """The attach limit of each driver that has one."""
    limited = [driver for driver in node.spec.drivers[:] if driver.allocatable.HasField("count")]
    return shared({text(driver.name): driver.allocatable.count for driver in limited})
