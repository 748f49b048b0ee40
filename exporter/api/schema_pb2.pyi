from google.protobuf import descriptor_pb2 as _descriptor_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor
HOLDS_FIELD_NUMBER: _ClassVar[int]
holds: _descriptor.FieldDescriptor
INLINE_FIELD_NUMBER: _ClassVar[int]
inline: _descriptor.FieldDescriptor
ENTRY_FIELD_NUMBER: _ClassVar[int]
entry: _descriptor.FieldDescriptor

class Quantity(_message.Message):
    __slots__ = ("text",)
    TEXT_FIELD_NUMBER: _ClassVar[int]
    text: str
    def __init__(self, text: _Optional[str] = ...) -> None: ...

class Amount(_message.Message):
    __slots__ = ("key", "value")
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    key: str
    value: Quantity
    def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Quantity, _Mapping]] = ...) -> None: ...

class Requirements(_message.Message):
    __slots__ = ("limits", "requests")
    LIMITS_FIELD_NUMBER: _ClassVar[int]
    REQUESTS_FIELD_NUMBER: _ClassVar[int]
    limits: _containers.RepeatedScalarFieldContainer[bytes]
    requests: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, limits: _Optional[_Iterable[bytes]] = ..., requests: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Time(_message.Message):
    __slots__ = ("seconds",)
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    seconds: int
    def __init__(self, seconds: _Optional[int] = ...) -> None: ...

class Present(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Key(_message.Message):
    __slots__ = ("key",)
    KEY_FIELD_NUMBER: _ClassVar[int]
    key: str
    def __init__(self, key: _Optional[str] = ...) -> None: ...

class Label(_message.Message):
    __slots__ = ("key", "value")
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    key: str
    value: str
    def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...

class Meta(_message.Message):
    __slots__ = ("name", "namespace", "resourceVersion", "generation", "deletionTimestamp", "labels")
    NAME_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    RESOURCEVERSION_FIELD_NUMBER: _ClassVar[int]
    GENERATION_FIELD_NUMBER: _ClassVar[int]
    DELETIONTIMESTAMP_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    name: str
    namespace: str
    resourceVersion: str
    generation: int
    deletionTimestamp: Present
    labels: _containers.RepeatedCompositeFieldContainer[Label]
    def __init__(self, name: _Optional[str] = ..., namespace: _Optional[str] = ..., resourceVersion: _Optional[str] = ..., generation: _Optional[int] = ..., deletionTimestamp: _Optional[_Union[Present, _Mapping]] = ..., labels: _Optional[_Iterable[_Union[Label, _Mapping]]] = ...) -> None: ...

class IntOrString(_message.Message):
    __slots__ = ("type", "intVal", "strVal")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    INTVAL_FIELD_NUMBER: _ClassVar[int]
    STRVAL_FIELD_NUMBER: _ClassVar[int]
    type: int
    intVal: int
    strVal: str
    def __init__(self, type: _Optional[int] = ..., intVal: _Optional[int] = ..., strVal: _Optional[str] = ...) -> None: ...

class Requirement(_message.Message):
    __slots__ = ("key", "operator", "values")
    KEY_FIELD_NUMBER: _ClassVar[int]
    OPERATOR_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    key: str
    operator: str
    values: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, key: _Optional[str] = ..., operator: _Optional[str] = ..., values: _Optional[_Iterable[str]] = ...) -> None: ...

class LabelSelector(_message.Message):
    __slots__ = ("matchLabels", "matchExpressions")
    MATCHLABELS_FIELD_NUMBER: _ClassVar[int]
    MATCHEXPRESSIONS_FIELD_NUMBER: _ClassVar[int]
    matchLabels: _containers.RepeatedCompositeFieldContainer[Label]
    matchExpressions: _containers.RepeatedCompositeFieldContainer[Requirement]
    def __init__(self, matchLabels: _Optional[_Iterable[_Union[Label, _Mapping]]] = ..., matchExpressions: _Optional[_Iterable[_Union[Requirement, _Mapping]]] = ...) -> None: ...

class NodeSelector(_message.Message):
    __slots__ = ("nodeSelectorTerms",)
    class Term(_message.Message):
        __slots__ = ("matchExpressions", "matchFields")
        MATCHEXPRESSIONS_FIELD_NUMBER: _ClassVar[int]
        MATCHFIELDS_FIELD_NUMBER: _ClassVar[int]
        matchExpressions: _containers.RepeatedCompositeFieldContainer[Requirement]
        matchFields: _containers.RepeatedCompositeFieldContainer[Requirement]
        def __init__(self, matchExpressions: _Optional[_Iterable[_Union[Requirement, _Mapping]]] = ..., matchFields: _Optional[_Iterable[_Union[Requirement, _Mapping]]] = ...) -> None: ...
    NODESELECTORTERMS_FIELD_NUMBER: _ClassVar[int]
    nodeSelectorTerms: _containers.RepeatedCompositeFieldContainer[NodeSelector.Term]
    def __init__(self, nodeSelectorTerms: _Optional[_Iterable[_Union[NodeSelector.Term, _Mapping]]] = ...) -> None: ...

class Pod(_message.Message):
    __slots__ = ("metadata", "spec", "status")
    METADATA_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    metadata: PodMeta
    spec: PodSpec
    status: PodStatus
    def __init__(self, metadata: _Optional[_Union[PodMeta, _Mapping]] = ..., spec: _Optional[_Union[PodSpec, _Mapping]] = ..., status: _Optional[_Union[PodStatus, _Mapping]] = ...) -> None: ...

class PodMeta(_message.Message):
    __slots__ = ("name", "namespace", "resourceVersion", "deletionTimestamp", "labels", "annotations", "ownerReferences")
    NAME_FIELD_NUMBER: _ClassVar[int]
    NAMESPACE_FIELD_NUMBER: _ClassVar[int]
    RESOURCEVERSION_FIELD_NUMBER: _ClassVar[int]
    DELETIONTIMESTAMP_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    ANNOTATIONS_FIELD_NUMBER: _ClassVar[int]
    OWNERREFERENCES_FIELD_NUMBER: _ClassVar[int]
    name: str
    namespace: str
    resourceVersion: str
    deletionTimestamp: Present
    labels: _containers.RepeatedCompositeFieldContainer[Label]
    annotations: _containers.RepeatedCompositeFieldContainer[Key]
    ownerReferences: _containers.RepeatedCompositeFieldContainer[Owner]
    def __init__(self, name: _Optional[str] = ..., namespace: _Optional[str] = ..., resourceVersion: _Optional[str] = ..., deletionTimestamp: _Optional[_Union[Present, _Mapping]] = ..., labels: _Optional[_Iterable[_Union[Label, _Mapping]]] = ..., annotations: _Optional[_Iterable[_Union[Key, _Mapping]]] = ..., ownerReferences: _Optional[_Iterable[_Union[Owner, _Mapping]]] = ...) -> None: ...

class Owner(_message.Message):
    __slots__ = ("kind", "name", "controller")
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    CONTROLLER_FIELD_NUMBER: _ClassVar[int]
    kind: str
    name: str
    controller: bool
    def __init__(self, kind: _Optional[str] = ..., name: _Optional[str] = ..., controller: _Optional[bool] = ...) -> None: ...

class PodSpec(_message.Message):
    __slots__ = ("volumes", "containers", "nodeSelector", "nodeName", "hostNetwork", "affinity", "schedulerName", "initContainers", "tolerations", "priorityClassName", "priority", "runtimeClassName", "preemptionPolicy", "overhead", "topologySpreadConstraints", "os", "schedulingGates", "resourceClaims", "resources")
    class OS(_message.Message):
        __slots__ = ("name",)
        NAME_FIELD_NUMBER: _ClassVar[int]
        name: str
        def __init__(self, name: _Optional[str] = ...) -> None: ...
    VOLUMES_FIELD_NUMBER: _ClassVar[int]
    CONTAINERS_FIELD_NUMBER: _ClassVar[int]
    NODESELECTOR_FIELD_NUMBER: _ClassVar[int]
    NODENAME_FIELD_NUMBER: _ClassVar[int]
    HOSTNETWORK_FIELD_NUMBER: _ClassVar[int]
    AFFINITY_FIELD_NUMBER: _ClassVar[int]
    SCHEDULERNAME_FIELD_NUMBER: _ClassVar[int]
    INITCONTAINERS_FIELD_NUMBER: _ClassVar[int]
    TOLERATIONS_FIELD_NUMBER: _ClassVar[int]
    PRIORITYCLASSNAME_FIELD_NUMBER: _ClassVar[int]
    PRIORITY_FIELD_NUMBER: _ClassVar[int]
    RUNTIMECLASSNAME_FIELD_NUMBER: _ClassVar[int]
    PREEMPTIONPOLICY_FIELD_NUMBER: _ClassVar[int]
    OVERHEAD_FIELD_NUMBER: _ClassVar[int]
    TOPOLOGYSPREADCONSTRAINTS_FIELD_NUMBER: _ClassVar[int]
    OS_FIELD_NUMBER: _ClassVar[int]
    SCHEDULINGGATES_FIELD_NUMBER: _ClassVar[int]
    RESOURCECLAIMS_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    volumes: _containers.RepeatedCompositeFieldContainer[PodVolume]
    containers: _containers.RepeatedCompositeFieldContainer[Container]
    nodeSelector: _containers.RepeatedCompositeFieldContainer[Label]
    nodeName: str
    hostNetwork: bool
    affinity: Affinity
    schedulerName: str
    initContainers: _containers.RepeatedCompositeFieldContainer[Container]
    tolerations: _containers.RepeatedCompositeFieldContainer[Toleration]
    priorityClassName: str
    priority: int
    runtimeClassName: str
    preemptionPolicy: str
    overhead: _containers.RepeatedScalarFieldContainer[bytes]
    topologySpreadConstraints: _containers.RepeatedCompositeFieldContainer[SpreadConstraint]
    os: PodSpec.OS
    schedulingGates: _containers.RepeatedCompositeFieldContainer[Present]
    resourceClaims: _containers.RepeatedCompositeFieldContainer[PodClaim]
    resources: bytes
    def __init__(self, volumes: _Optional[_Iterable[_Union[PodVolume, _Mapping]]] = ..., containers: _Optional[_Iterable[_Union[Container, _Mapping]]] = ..., nodeSelector: _Optional[_Iterable[_Union[Label, _Mapping]]] = ..., nodeName: _Optional[str] = ..., hostNetwork: _Optional[bool] = ..., affinity: _Optional[_Union[Affinity, _Mapping]] = ..., schedulerName: _Optional[str] = ..., initContainers: _Optional[_Iterable[_Union[Container, _Mapping]]] = ..., tolerations: _Optional[_Iterable[_Union[Toleration, _Mapping]]] = ..., priorityClassName: _Optional[str] = ..., priority: _Optional[int] = ..., runtimeClassName: _Optional[str] = ..., preemptionPolicy: _Optional[str] = ..., overhead: _Optional[_Iterable[bytes]] = ..., topologySpreadConstraints: _Optional[_Iterable[_Union[SpreadConstraint, _Mapping]]] = ..., os: _Optional[_Union[PodSpec.OS, _Mapping]] = ..., schedulingGates: _Optional[_Iterable[_Union[Present, _Mapping]]] = ..., resourceClaims: _Optional[_Iterable[_Union[PodClaim, _Mapping]]] = ..., resources: _Optional[bytes] = ...) -> None: ...

class PodClaim(_message.Message):
    __slots__ = ("name", "resourceClaimName", "resourceClaimTemplateName")
    NAME_FIELD_NUMBER: _ClassVar[int]
    RESOURCECLAIMNAME_FIELD_NUMBER: _ClassVar[int]
    RESOURCECLAIMTEMPLATENAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    resourceClaimName: str
    resourceClaimTemplateName: str
    def __init__(self, name: _Optional[str] = ..., resourceClaimName: _Optional[str] = ..., resourceClaimTemplateName: _Optional[str] = ...) -> None: ...

class Container(_message.Message):
    __slots__ = ("name", "ports", "resources", "restartPolicy")
    class Port(_message.Message):
        __slots__ = ("hostPort", "containerPort", "protocol", "hostIP")
        HOSTPORT_FIELD_NUMBER: _ClassVar[int]
        CONTAINERPORT_FIELD_NUMBER: _ClassVar[int]
        PROTOCOL_FIELD_NUMBER: _ClassVar[int]
        HOSTIP_FIELD_NUMBER: _ClassVar[int]
        hostPort: int
        containerPort: int
        protocol: str
        hostIP: str
        def __init__(self, hostPort: _Optional[int] = ..., containerPort: _Optional[int] = ..., protocol: _Optional[str] = ..., hostIP: _Optional[str] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    PORTS_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    RESTARTPOLICY_FIELD_NUMBER: _ClassVar[int]
    name: str
    ports: _containers.RepeatedCompositeFieldContainer[Container.Port]
    resources: bytes
    restartPolicy: str
    def __init__(self, name: _Optional[str] = ..., ports: _Optional[_Iterable[_Union[Container.Port, _Mapping]]] = ..., resources: _Optional[bytes] = ..., restartPolicy: _Optional[str] = ...) -> None: ...

class PodVolume(_message.Message):
    __slots__ = ("source",)
    class Reference(_message.Message):
        __slots__ = ("claimName",)
        CLAIMNAME_FIELD_NUMBER: _ClassVar[int]
        claimName: str
        def __init__(self, claimName: _Optional[str] = ...) -> None: ...
    class Ephemeral(_message.Message):
        __slots__ = ("volumeClaimTemplate",)
        class Template(_message.Message):
            __slots__ = ("spec",)
            SPEC_FIELD_NUMBER: _ClassVar[int]
            spec: ClaimSpec
            def __init__(self, spec: _Optional[_Union[ClaimSpec, _Mapping]] = ...) -> None: ...
        VOLUMECLAIMTEMPLATE_FIELD_NUMBER: _ClassVar[int]
        volumeClaimTemplate: PodVolume.Ephemeral.Template
        def __init__(self, volumeClaimTemplate: _Optional[_Union[PodVolume.Ephemeral.Template, _Mapping]] = ...) -> None: ...
    class Source(_message.Message):
        __slots__ = ("emptyDir", "gcePersistentDisk", "awsElasticBlockStore", "iscsi", "persistentVolumeClaim", "rbd", "cinder", "vsphereVolume", "azureDisk", "ephemeral")
        EMPTYDIR_FIELD_NUMBER: _ClassVar[int]
        GCEPERSISTENTDISK_FIELD_NUMBER: _ClassVar[int]
        AWSELASTICBLOCKSTORE_FIELD_NUMBER: _ClassVar[int]
        ISCSI_FIELD_NUMBER: _ClassVar[int]
        PERSISTENTVOLUMECLAIM_FIELD_NUMBER: _ClassVar[int]
        RBD_FIELD_NUMBER: _ClassVar[int]
        CINDER_FIELD_NUMBER: _ClassVar[int]
        VSPHEREVOLUME_FIELD_NUMBER: _ClassVar[int]
        AZUREDISK_FIELD_NUMBER: _ClassVar[int]
        EPHEMERAL_FIELD_NUMBER: _ClassVar[int]
        emptyDir: Present
        gcePersistentDisk: Present
        awsElasticBlockStore: Present
        iscsi: Present
        persistentVolumeClaim: PodVolume.Reference
        rbd: Present
        cinder: Present
        vsphereVolume: Present
        azureDisk: Present
        ephemeral: PodVolume.Ephemeral
        def __init__(self, emptyDir: _Optional[_Union[Present, _Mapping]] = ..., gcePersistentDisk: _Optional[_Union[Present, _Mapping]] = ..., awsElasticBlockStore: _Optional[_Union[Present, _Mapping]] = ..., iscsi: _Optional[_Union[Present, _Mapping]] = ..., persistentVolumeClaim: _Optional[_Union[PodVolume.Reference, _Mapping]] = ..., rbd: _Optional[_Union[Present, _Mapping]] = ..., cinder: _Optional[_Union[Present, _Mapping]] = ..., vsphereVolume: _Optional[_Union[Present, _Mapping]] = ..., azureDisk: _Optional[_Union[Present, _Mapping]] = ..., ephemeral: _Optional[_Union[PodVolume.Ephemeral, _Mapping]] = ...) -> None: ...
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    source: PodVolume.Source
    def __init__(self, source: _Optional[_Union[PodVolume.Source, _Mapping]] = ...) -> None: ...

class Toleration(_message.Message):
    __slots__ = ("key", "operator", "value", "effect")
    KEY_FIELD_NUMBER: _ClassVar[int]
    OPERATOR_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    key: str
    operator: str
    value: str
    effect: str
    def __init__(self, key: _Optional[str] = ..., operator: _Optional[str] = ..., value: _Optional[str] = ..., effect: _Optional[str] = ...) -> None: ...

class Affinity(_message.Message):
    __slots__ = ("nodeAffinity", "podAffinity", "podAntiAffinity")
    class ToNodes(_message.Message):
        __slots__ = ("requiredDuringSchedulingIgnoredDuringExecution",)
        REQUIREDDURINGSCHEDULINGIGNOREDDURINGEXECUTION_FIELD_NUMBER: _ClassVar[int]
        requiredDuringSchedulingIgnoredDuringExecution: NodeSelector
        def __init__(self, requiredDuringSchedulingIgnoredDuringExecution: _Optional[_Union[NodeSelector, _Mapping]] = ...) -> None: ...
    class ToPods(_message.Message):
        __slots__ = ("requiredDuringSchedulingIgnoredDuringExecution",)
        REQUIREDDURINGSCHEDULINGIGNOREDDURINGEXECUTION_FIELD_NUMBER: _ClassVar[int]
        requiredDuringSchedulingIgnoredDuringExecution: _containers.RepeatedCompositeFieldContainer[PodTerm]
        def __init__(self, requiredDuringSchedulingIgnoredDuringExecution: _Optional[_Iterable[_Union[PodTerm, _Mapping]]] = ...) -> None: ...
    NODEAFFINITY_FIELD_NUMBER: _ClassVar[int]
    PODAFFINITY_FIELD_NUMBER: _ClassVar[int]
    PODANTIAFFINITY_FIELD_NUMBER: _ClassVar[int]
    nodeAffinity: Affinity.ToNodes
    podAffinity: Affinity.ToPods
    podAntiAffinity: Affinity.ToPods
    def __init__(self, nodeAffinity: _Optional[_Union[Affinity.ToNodes, _Mapping]] = ..., podAffinity: _Optional[_Union[Affinity.ToPods, _Mapping]] = ..., podAntiAffinity: _Optional[_Union[Affinity.ToPods, _Mapping]] = ...) -> None: ...

class PodTerm(_message.Message):
    __slots__ = ("labelSelector", "namespaces", "topologyKey", "namespaceSelector", "matchLabelKeys", "mismatchLabelKeys")
    LABELSELECTOR_FIELD_NUMBER: _ClassVar[int]
    NAMESPACES_FIELD_NUMBER: _ClassVar[int]
    TOPOLOGYKEY_FIELD_NUMBER: _ClassVar[int]
    NAMESPACESELECTOR_FIELD_NUMBER: _ClassVar[int]
    MATCHLABELKEYS_FIELD_NUMBER: _ClassVar[int]
    MISMATCHLABELKEYS_FIELD_NUMBER: _ClassVar[int]
    labelSelector: LabelSelector
    namespaces: _containers.RepeatedScalarFieldContainer[str]
    topologyKey: str
    namespaceSelector: LabelSelector
    matchLabelKeys: _containers.RepeatedScalarFieldContainer[str]
    mismatchLabelKeys: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, labelSelector: _Optional[_Union[LabelSelector, _Mapping]] = ..., namespaces: _Optional[_Iterable[str]] = ..., topologyKey: _Optional[str] = ..., namespaceSelector: _Optional[_Union[LabelSelector, _Mapping]] = ..., matchLabelKeys: _Optional[_Iterable[str]] = ..., mismatchLabelKeys: _Optional[_Iterable[str]] = ...) -> None: ...

class SpreadConstraint(_message.Message):
    __slots__ = ("maxSkew", "topologyKey", "whenUnsatisfiable", "labelSelector", "minDomains", "nodeAffinityPolicy", "nodeTaintsPolicy", "matchLabelKeys")
    MAXSKEW_FIELD_NUMBER: _ClassVar[int]
    TOPOLOGYKEY_FIELD_NUMBER: _ClassVar[int]
    WHENUNSATISFIABLE_FIELD_NUMBER: _ClassVar[int]
    LABELSELECTOR_FIELD_NUMBER: _ClassVar[int]
    MINDOMAINS_FIELD_NUMBER: _ClassVar[int]
    NODEAFFINITYPOLICY_FIELD_NUMBER: _ClassVar[int]
    NODETAINTSPOLICY_FIELD_NUMBER: _ClassVar[int]
    MATCHLABELKEYS_FIELD_NUMBER: _ClassVar[int]
    maxSkew: int
    topologyKey: str
    whenUnsatisfiable: str
    labelSelector: LabelSelector
    minDomains: int
    nodeAffinityPolicy: str
    nodeTaintsPolicy: str
    matchLabelKeys: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, maxSkew: _Optional[int] = ..., topologyKey: _Optional[str] = ..., whenUnsatisfiable: _Optional[str] = ..., labelSelector: _Optional[_Union[LabelSelector, _Mapping]] = ..., minDomains: _Optional[int] = ..., nodeAffinityPolicy: _Optional[str] = ..., nodeTaintsPolicy: _Optional[str] = ..., matchLabelKeys: _Optional[_Iterable[str]] = ...) -> None: ...

class PodStatus(_message.Message):
    __slots__ = ("phase", "conditions", "containerStatuses", "initContainerStatuses", "nominatedNodeName", "resourceClaimStatuses", "extendedResourceClaimStatus", "allocatedResources", "resources")
    class MadeClaim(_message.Message):
        __slots__ = ("name", "resourceClaimName")
        NAME_FIELD_NUMBER: _ClassVar[int]
        RESOURCECLAIMNAME_FIELD_NUMBER: _ClassVar[int]
        name: str
        resourceClaimName: str
        def __init__(self, name: _Optional[str] = ..., resourceClaimName: _Optional[str] = ...) -> None: ...
    class ExtendedClaim(_message.Message):
        __slots__ = ("resourceClaimName",)
        RESOURCECLAIMNAME_FIELD_NUMBER: _ClassVar[int]
        resourceClaimName: str
        def __init__(self, resourceClaimName: _Optional[str] = ...) -> None: ...
    PHASE_FIELD_NUMBER: _ClassVar[int]
    CONDITIONS_FIELD_NUMBER: _ClassVar[int]
    CONTAINERSTATUSES_FIELD_NUMBER: _ClassVar[int]
    INITCONTAINERSTATUSES_FIELD_NUMBER: _ClassVar[int]
    NOMINATEDNODENAME_FIELD_NUMBER: _ClassVar[int]
    RESOURCECLAIMSTATUSES_FIELD_NUMBER: _ClassVar[int]
    EXTENDEDRESOURCECLAIMSTATUS_FIELD_NUMBER: _ClassVar[int]
    ALLOCATEDRESOURCES_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    phase: str
    conditions: _containers.RepeatedCompositeFieldContainer[PodCondition]
    containerStatuses: _containers.RepeatedCompositeFieldContainer[ContainerStatus]
    initContainerStatuses: _containers.RepeatedCompositeFieldContainer[ContainerStatus]
    nominatedNodeName: str
    resourceClaimStatuses: _containers.RepeatedCompositeFieldContainer[PodStatus.MadeClaim]
    extendedResourceClaimStatus: PodStatus.ExtendedClaim
    allocatedResources: _containers.RepeatedScalarFieldContainer[bytes]
    resources: bytes
    def __init__(self, phase: _Optional[str] = ..., conditions: _Optional[_Iterable[_Union[PodCondition, _Mapping]]] = ..., containerStatuses: _Optional[_Iterable[_Union[ContainerStatus, _Mapping]]] = ..., initContainerStatuses: _Optional[_Iterable[_Union[ContainerStatus, _Mapping]]] = ..., nominatedNodeName: _Optional[str] = ..., resourceClaimStatuses: _Optional[_Iterable[_Union[PodStatus.MadeClaim, _Mapping]]] = ..., extendedResourceClaimStatus: _Optional[_Union[PodStatus.ExtendedClaim, _Mapping]] = ..., allocatedResources: _Optional[_Iterable[bytes]] = ..., resources: _Optional[bytes] = ...) -> None: ...

class PodCondition(_message.Message):
    __slots__ = ("type", "status", "reason")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    type: str
    status: str
    reason: str
    def __init__(self, type: _Optional[str] = ..., status: _Optional[str] = ..., reason: _Optional[str] = ...) -> None: ...

class ContainerStatus(_message.Message):
    __slots__ = ("name", "allocatedResources", "resources")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ALLOCATEDRESOURCES_FIELD_NUMBER: _ClassVar[int]
    RESOURCES_FIELD_NUMBER: _ClassVar[int]
    name: str
    allocatedResources: _containers.RepeatedScalarFieldContainer[bytes]
    resources: bytes
    def __init__(self, name: _Optional[str] = ..., allocatedResources: _Optional[_Iterable[bytes]] = ..., resources: _Optional[bytes] = ...) -> None: ...

class Node(_message.Message):
    __slots__ = ("metadata", "spec", "status")
    METADATA_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    metadata: Meta
    spec: NodeSpec
    status: NodeStatus
    def __init__(self, metadata: _Optional[_Union[Meta, _Mapping]] = ..., spec: _Optional[_Union[NodeSpec, _Mapping]] = ..., status: _Optional[_Union[NodeStatus, _Mapping]] = ...) -> None: ...

class NodeSpec(_message.Message):
    __slots__ = ("unschedulable", "taints")
    UNSCHEDULABLE_FIELD_NUMBER: _ClassVar[int]
    TAINTS_FIELD_NUMBER: _ClassVar[int]
    unschedulable: bool
    taints: _containers.RepeatedCompositeFieldContainer[Taint]
    def __init__(self, unschedulable: _Optional[bool] = ..., taints: _Optional[_Iterable[_Union[Taint, _Mapping]]] = ...) -> None: ...

class Taint(_message.Message):
    __slots__ = ("key", "value", "effect")
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    key: str
    value: str
    effect: str
    def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ..., effect: _Optional[str] = ...) -> None: ...

class NodeStatus(_message.Message):
    __slots__ = ("capacity", "allocatable", "conditions", "nodeInfo")
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    ALLOCATABLE_FIELD_NUMBER: _ClassVar[int]
    CONDITIONS_FIELD_NUMBER: _ClassVar[int]
    NODEINFO_FIELD_NUMBER: _ClassVar[int]
    capacity: _containers.RepeatedScalarFieldContainer[bytes]
    allocatable: _containers.RepeatedScalarFieldContainer[bytes]
    conditions: _containers.RepeatedCompositeFieldContainer[NodeCondition]
    nodeInfo: NodeInfo
    def __init__(self, capacity: _Optional[_Iterable[bytes]] = ..., allocatable: _Optional[_Iterable[bytes]] = ..., conditions: _Optional[_Iterable[_Union[NodeCondition, _Mapping]]] = ..., nodeInfo: _Optional[_Union[NodeInfo, _Mapping]] = ...) -> None: ...

class NodeCondition(_message.Message):
    __slots__ = ("type", "status", "lastTransitionTime")
    TYPE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    LASTTRANSITIONTIME_FIELD_NUMBER: _ClassVar[int]
    type: str
    status: str
    lastTransitionTime: Time
    def __init__(self, type: _Optional[str] = ..., status: _Optional[str] = ..., lastTransitionTime: _Optional[_Union[Time, _Mapping]] = ...) -> None: ...

class NodeInfo(_message.Message):
    __slots__ = ("kubeletVersion", "operatingSystem", "swap")
    KUBELETVERSION_FIELD_NUMBER: _ClassVar[int]
    OPERATINGSYSTEM_FIELD_NUMBER: _ClassVar[int]
    SWAP_FIELD_NUMBER: _ClassVar[int]
    kubeletVersion: str
    operatingSystem: str
    swap: Swap
    def __init__(self, kubeletVersion: _Optional[str] = ..., operatingSystem: _Optional[str] = ..., swap: _Optional[_Union[Swap, _Mapping]] = ...) -> None: ...

class Swap(_message.Message):
    __slots__ = ("capacity",)
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    capacity: int
    def __init__(self, capacity: _Optional[int] = ...) -> None: ...

class Namespace(_message.Message):
    __slots__ = ("metadata",)
    METADATA_FIELD_NUMBER: _ClassVar[int]
    metadata: Meta
    def __init__(self, metadata: _Optional[_Union[Meta, _Mapping]] = ...) -> None: ...

class PersistentVolumeClaim(_message.Message):
    __slots__ = ("metadata", "spec")
    METADATA_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    metadata: PodMeta
    spec: ClaimSpec
    def __init__(self, metadata: _Optional[_Union[PodMeta, _Mapping]] = ..., spec: _Optional[_Union[ClaimSpec, _Mapping]] = ...) -> None: ...

class ClaimSpec(_message.Message):
    __slots__ = ("accessModes", "volumeName", "storageClassName")
    ACCESSMODES_FIELD_NUMBER: _ClassVar[int]
    VOLUMENAME_FIELD_NUMBER: _ClassVar[int]
    STORAGECLASSNAME_FIELD_NUMBER: _ClassVar[int]
    accessModes: _containers.RepeatedScalarFieldContainer[str]
    volumeName: str
    storageClassName: str
    def __init__(self, accessModes: _Optional[_Iterable[str]] = ..., volumeName: _Optional[str] = ..., storageClassName: _Optional[str] = ...) -> None: ...

class PersistentVolume(_message.Message):
    __slots__ = ("metadata", "spec")
    class Csi(_message.Message):
        __slots__ = ("driver",)
        DRIVER_FIELD_NUMBER: _ClassVar[int]
        driver: str
        def __init__(self, driver: _Optional[str] = ...) -> None: ...
    class Source(_message.Message):
        __slots__ = ("gcePersistentDisk", "awsElasticBlockStore", "cinder", "vsphereVolume", "azureDisk", "csi")
        GCEPERSISTENTDISK_FIELD_NUMBER: _ClassVar[int]
        AWSELASTICBLOCKSTORE_FIELD_NUMBER: _ClassVar[int]
        CINDER_FIELD_NUMBER: _ClassVar[int]
        VSPHEREVOLUME_FIELD_NUMBER: _ClassVar[int]
        AZUREDISK_FIELD_NUMBER: _ClassVar[int]
        CSI_FIELD_NUMBER: _ClassVar[int]
        gcePersistentDisk: Present
        awsElasticBlockStore: Present
        cinder: Present
        vsphereVolume: Present
        azureDisk: Present
        csi: PersistentVolume.Csi
        def __init__(self, gcePersistentDisk: _Optional[_Union[Present, _Mapping]] = ..., awsElasticBlockStore: _Optional[_Union[Present, _Mapping]] = ..., cinder: _Optional[_Union[Present, _Mapping]] = ..., vsphereVolume: _Optional[_Union[Present, _Mapping]] = ..., azureDisk: _Optional[_Union[Present, _Mapping]] = ..., csi: _Optional[_Union[PersistentVolume.Csi, _Mapping]] = ...) -> None: ...
    class Affinity(_message.Message):
        __slots__ = ("required",)
        REQUIRED_FIELD_NUMBER: _ClassVar[int]
        required: NodeSelector
        def __init__(self, required: _Optional[_Union[NodeSelector, _Mapping]] = ...) -> None: ...
    class Spec(_message.Message):
        __slots__ = ("source", "storageClassName", "nodeAffinity")
        SOURCE_FIELD_NUMBER: _ClassVar[int]
        STORAGECLASSNAME_FIELD_NUMBER: _ClassVar[int]
        NODEAFFINITY_FIELD_NUMBER: _ClassVar[int]
        source: PersistentVolume.Source
        storageClassName: str
        nodeAffinity: PersistentVolume.Affinity
        def __init__(self, source: _Optional[_Union[PersistentVolume.Source, _Mapping]] = ..., storageClassName: _Optional[str] = ..., nodeAffinity: _Optional[_Union[PersistentVolume.Affinity, _Mapping]] = ...) -> None: ...
    METADATA_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    metadata: Meta
    spec: PersistentVolume.Spec
    def __init__(self, metadata: _Optional[_Union[Meta, _Mapping]] = ..., spec: _Optional[_Union[PersistentVolume.Spec, _Mapping]] = ...) -> None: ...

class CSINode(_message.Message):
    __slots__ = ("metadata", "spec")
    class Limit(_message.Message):
        __slots__ = ("count",)
        COUNT_FIELD_NUMBER: _ClassVar[int]
        count: int
        def __init__(self, count: _Optional[int] = ...) -> None: ...
    class Driver(_message.Message):
        __slots__ = ("name", "allocatable")
        NAME_FIELD_NUMBER: _ClassVar[int]
        ALLOCATABLE_FIELD_NUMBER: _ClassVar[int]
        name: str
        allocatable: CSINode.Limit
        def __init__(self, name: _Optional[str] = ..., allocatable: _Optional[_Union[CSINode.Limit, _Mapping]] = ...) -> None: ...
    class Spec(_message.Message):
        __slots__ = ("drivers",)
        DRIVERS_FIELD_NUMBER: _ClassVar[int]
        drivers: _containers.RepeatedCompositeFieldContainer[CSINode.Driver]
        def __init__(self, drivers: _Optional[_Iterable[_Union[CSINode.Driver, _Mapping]]] = ...) -> None: ...
    METADATA_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    metadata: Meta
    spec: CSINode.Spec
    def __init__(self, metadata: _Optional[_Union[Meta, _Mapping]] = ..., spec: _Optional[_Union[CSINode.Spec, _Mapping]] = ...) -> None: ...

class PodDisruptionBudget(_message.Message):
    __slots__ = ("metadata", "spec", "status")
    class Spec(_message.Message):
        __slots__ = ("minAvailable", "selector", "maxUnavailable", "unhealthyPodEvictionPolicy")
        MINAVAILABLE_FIELD_NUMBER: _ClassVar[int]
        SELECTOR_FIELD_NUMBER: _ClassVar[int]
        MAXUNAVAILABLE_FIELD_NUMBER: _ClassVar[int]
        UNHEALTHYPODEVICTIONPOLICY_FIELD_NUMBER: _ClassVar[int]
        minAvailable: IntOrString
        selector: LabelSelector
        maxUnavailable: IntOrString
        unhealthyPodEvictionPolicy: str
        def __init__(self, minAvailable: _Optional[_Union[IntOrString, _Mapping]] = ..., selector: _Optional[_Union[LabelSelector, _Mapping]] = ..., maxUnavailable: _Optional[_Union[IntOrString, _Mapping]] = ..., unhealthyPodEvictionPolicy: _Optional[str] = ...) -> None: ...
    class Status(_message.Message):
        __slots__ = ("observedGeneration", "currentHealthy", "desiredHealthy", "expectedPods")
        OBSERVEDGENERATION_FIELD_NUMBER: _ClassVar[int]
        CURRENTHEALTHY_FIELD_NUMBER: _ClassVar[int]
        DESIREDHEALTHY_FIELD_NUMBER: _ClassVar[int]
        EXPECTEDPODS_FIELD_NUMBER: _ClassVar[int]
        observedGeneration: int
        currentHealthy: int
        desiredHealthy: int
        expectedPods: int
        def __init__(self, observedGeneration: _Optional[int] = ..., currentHealthy: _Optional[int] = ..., desiredHealthy: _Optional[int] = ..., expectedPods: _Optional[int] = ...) -> None: ...
    METADATA_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    metadata: Meta
    spec: PodDisruptionBudget.Spec
    status: PodDisruptionBudget.Status
    def __init__(self, metadata: _Optional[_Union[Meta, _Mapping]] = ..., spec: _Optional[_Union[PodDisruptionBudget.Spec, _Mapping]] = ..., status: _Optional[_Union[PodDisruptionBudget.Status, _Mapping]] = ...) -> None: ...

class PriorityClass(_message.Message):
    __slots__ = ("metadata", "value", "globalDefault", "preemptionPolicy")
    METADATA_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    GLOBALDEFAULT_FIELD_NUMBER: _ClassVar[int]
    PREEMPTIONPOLICY_FIELD_NUMBER: _ClassVar[int]
    metadata: Meta
    value: int
    globalDefault: bool
    preemptionPolicy: str
    def __init__(self, metadata: _Optional[_Union[Meta, _Mapping]] = ..., value: _Optional[int] = ..., globalDefault: _Optional[bool] = ..., preemptionPolicy: _Optional[str] = ...) -> None: ...

class LimitRange(_message.Message):
    __slots__ = ("metadata", "spec")
    class Item(_message.Message):
        __slots__ = ("type", "max", "min", "default", "defaultRequest", "maxLimitRequestRatio")
        TYPE_FIELD_NUMBER: _ClassVar[int]
        MAX_FIELD_NUMBER: _ClassVar[int]
        MIN_FIELD_NUMBER: _ClassVar[int]
        DEFAULT_FIELD_NUMBER: _ClassVar[int]
        DEFAULTREQUEST_FIELD_NUMBER: _ClassVar[int]
        MAXLIMITREQUESTRATIO_FIELD_NUMBER: _ClassVar[int]
        type: str
        max: _containers.RepeatedScalarFieldContainer[bytes]
        min: _containers.RepeatedScalarFieldContainer[bytes]
        default: _containers.RepeatedScalarFieldContainer[bytes]
        defaultRequest: _containers.RepeatedScalarFieldContainer[bytes]
        maxLimitRequestRatio: _containers.RepeatedScalarFieldContainer[bytes]
        def __init__(self, type: _Optional[str] = ..., max: _Optional[_Iterable[bytes]] = ..., min: _Optional[_Iterable[bytes]] = ..., default: _Optional[_Iterable[bytes]] = ..., defaultRequest: _Optional[_Iterable[bytes]] = ..., maxLimitRequestRatio: _Optional[_Iterable[bytes]] = ...) -> None: ...
    class Spec(_message.Message):
        __slots__ = ("limits",)
        LIMITS_FIELD_NUMBER: _ClassVar[int]
        limits: _containers.RepeatedCompositeFieldContainer[LimitRange.Item]
        def __init__(self, limits: _Optional[_Iterable[_Union[LimitRange.Item, _Mapping]]] = ...) -> None: ...
    METADATA_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    metadata: Meta
    spec: LimitRange.Spec
    def __init__(self, metadata: _Optional[_Union[Meta, _Mapping]] = ..., spec: _Optional[_Union[LimitRange.Spec, _Mapping]] = ...) -> None: ...

class RuntimeClass(_message.Message):
    __slots__ = ("metadata", "overhead", "scheduling")
    class Overhead(_message.Message):
        __slots__ = ("podFixed",)
        PODFIXED_FIELD_NUMBER: _ClassVar[int]
        podFixed: _containers.RepeatedScalarFieldContainer[bytes]
        def __init__(self, podFixed: _Optional[_Iterable[bytes]] = ...) -> None: ...
    class Scheduling(_message.Message):
        __slots__ = ("nodeSelector", "tolerations")
        NODESELECTOR_FIELD_NUMBER: _ClassVar[int]
        TOLERATIONS_FIELD_NUMBER: _ClassVar[int]
        nodeSelector: _containers.RepeatedCompositeFieldContainer[Label]
        tolerations: _containers.RepeatedCompositeFieldContainer[Toleration]
        def __init__(self, nodeSelector: _Optional[_Iterable[_Union[Label, _Mapping]]] = ..., tolerations: _Optional[_Iterable[_Union[Toleration, _Mapping]]] = ...) -> None: ...
    METADATA_FIELD_NUMBER: _ClassVar[int]
    OVERHEAD_FIELD_NUMBER: _ClassVar[int]
    SCHEDULING_FIELD_NUMBER: _ClassVar[int]
    metadata: Meta
    overhead: RuntimeClass.Overhead
    scheduling: RuntimeClass.Scheduling
    def __init__(self, metadata: _Optional[_Union[Meta, _Mapping]] = ..., overhead: _Optional[_Union[RuntimeClass.Overhead, _Mapping]] = ..., scheduling: _Optional[_Union[RuntimeClass.Scheduling, _Mapping]] = ...) -> None: ...

class Comparable(_message.Message):
    __slots__ = ("thousandths", "version")
    THOUSANDTHS_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    thousandths: str
    version: str
    def __init__(self, thousandths: _Optional[str] = ..., version: _Optional[str] = ...) -> None: ...

class DeviceAttribute(_message.Message):
    __slots__ = ("key", "value")
    class Value(_message.Message):
        __slots__ = ("int", "bool", "string", "version")
        INT_FIELD_NUMBER: _ClassVar[int]
        BOOL_FIELD_NUMBER: _ClassVar[int]
        STRING_FIELD_NUMBER: _ClassVar[int]
        VERSION_FIELD_NUMBER: _ClassVar[int]
        int: int
        bool: bool
        string: str
        version: str
        def __init__(self, int: _Optional[int] = ..., bool: _Optional[bool] = ..., string: _Optional[str] = ..., version: _Optional[str] = ...) -> None: ...
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    key: str
    value: DeviceAttribute.Value
    def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[DeviceAttribute.Value, _Mapping]] = ...) -> None: ...

class DeviceCapacity(_message.Message):
    __slots__ = ("key", "value")
    class Policy(_message.Message):
        __slots__ = ("default",)
        DEFAULT_FIELD_NUMBER: _ClassVar[int]
        default: Quantity
        def __init__(self, default: _Optional[_Union[Quantity, _Mapping]] = ...) -> None: ...
    class Value(_message.Message):
        __slots__ = ("value", "requestPolicy")
        VALUE_FIELD_NUMBER: _ClassVar[int]
        REQUESTPOLICY_FIELD_NUMBER: _ClassVar[int]
        value: Quantity
        requestPolicy: DeviceCapacity.Policy
        def __init__(self, value: _Optional[_Union[Quantity, _Mapping]] = ..., requestPolicy: _Optional[_Union[DeviceCapacity.Policy, _Mapping]] = ...) -> None: ...
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    key: str
    value: DeviceCapacity.Value
    def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[DeviceCapacity.Value, _Mapping]] = ...) -> None: ...

class DeviceCounter(_message.Message):
    __slots__ = ("key", "value")
    class Value(_message.Message):
        __slots__ = ("value",)
        VALUE_FIELD_NUMBER: _ClassVar[int]
        value: Quantity
        def __init__(self, value: _Optional[_Union[Quantity, _Mapping]] = ...) -> None: ...
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    key: str
    value: DeviceCounter.Value
    def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[DeviceCounter.Value, _Mapping]] = ...) -> None: ...

class Device(_message.Message):
    __slots__ = ("name", "attributes", "capacity", "consumesCounters", "nodeName", "nodeSelector", "taints", "allowMultipleAllocations")
    class Consumption(_message.Message):
        __slots__ = ("counterSet", "counters")
        COUNTERSET_FIELD_NUMBER: _ClassVar[int]
        COUNTERS_FIELD_NUMBER: _ClassVar[int]
        counterSet: str
        counters: _containers.RepeatedCompositeFieldContainer[DeviceCounter]
        def __init__(self, counterSet: _Optional[str] = ..., counters: _Optional[_Iterable[_Union[DeviceCounter, _Mapping]]] = ...) -> None: ...
    NAME_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    CONSUMESCOUNTERS_FIELD_NUMBER: _ClassVar[int]
    NODENAME_FIELD_NUMBER: _ClassVar[int]
    NODESELECTOR_FIELD_NUMBER: _ClassVar[int]
    TAINTS_FIELD_NUMBER: _ClassVar[int]
    ALLOWMULTIPLEALLOCATIONS_FIELD_NUMBER: _ClassVar[int]
    name: str
    attributes: _containers.RepeatedCompositeFieldContainer[DeviceAttribute]
    capacity: _containers.RepeatedCompositeFieldContainer[DeviceCapacity]
    consumesCounters: _containers.RepeatedCompositeFieldContainer[Device.Consumption]
    nodeName: str
    nodeSelector: NodeSelector
    taints: _containers.RepeatedCompositeFieldContainer[Taint]
    allowMultipleAllocations: bool
    def __init__(self, name: _Optional[str] = ..., attributes: _Optional[_Iterable[_Union[DeviceAttribute, _Mapping]]] = ..., capacity: _Optional[_Iterable[_Union[DeviceCapacity, _Mapping]]] = ..., consumesCounters: _Optional[_Iterable[_Union[Device.Consumption, _Mapping]]] = ..., nodeName: _Optional[str] = ..., nodeSelector: _Optional[_Union[NodeSelector, _Mapping]] = ..., taints: _Optional[_Iterable[_Union[Taint, _Mapping]]] = ..., allowMultipleAllocations: _Optional[bool] = ...) -> None: ...

class ResourceSlice(_message.Message):
    __slots__ = ("metadata", "spec")
    class Pool(_message.Message):
        __slots__ = ("name", "generation", "resourceSliceCount")
        NAME_FIELD_NUMBER: _ClassVar[int]
        GENERATION_FIELD_NUMBER: _ClassVar[int]
        RESOURCESLICECOUNT_FIELD_NUMBER: _ClassVar[int]
        name: str
        generation: int
        resourceSliceCount: int
        def __init__(self, name: _Optional[str] = ..., generation: _Optional[int] = ..., resourceSliceCount: _Optional[int] = ...) -> None: ...
    class CounterSet(_message.Message):
        __slots__ = ("name", "counters")
        NAME_FIELD_NUMBER: _ClassVar[int]
        COUNTERS_FIELD_NUMBER: _ClassVar[int]
        name: str
        counters: _containers.RepeatedCompositeFieldContainer[DeviceCounter]
        def __init__(self, name: _Optional[str] = ..., counters: _Optional[_Iterable[_Union[DeviceCounter, _Mapping]]] = ...) -> None: ...
    class Spec(_message.Message):
        __slots__ = ("driver", "pool", "nodeName", "nodeSelector", "devices", "perDeviceNodeSelection", "sharedCounters")
        DRIVER_FIELD_NUMBER: _ClassVar[int]
        POOL_FIELD_NUMBER: _ClassVar[int]
        NODENAME_FIELD_NUMBER: _ClassVar[int]
        NODESELECTOR_FIELD_NUMBER: _ClassVar[int]
        DEVICES_FIELD_NUMBER: _ClassVar[int]
        PERDEVICENODESELECTION_FIELD_NUMBER: _ClassVar[int]
        SHAREDCOUNTERS_FIELD_NUMBER: _ClassVar[int]
        driver: str
        pool: ResourceSlice.Pool
        nodeName: str
        nodeSelector: NodeSelector
        devices: _containers.RepeatedCompositeFieldContainer[Device]
        perDeviceNodeSelection: bool
        sharedCounters: _containers.RepeatedCompositeFieldContainer[ResourceSlice.CounterSet]
        def __init__(self, driver: _Optional[str] = ..., pool: _Optional[_Union[ResourceSlice.Pool, _Mapping]] = ..., nodeName: _Optional[str] = ..., nodeSelector: _Optional[_Union[NodeSelector, _Mapping]] = ..., devices: _Optional[_Iterable[_Union[Device, _Mapping]]] = ..., perDeviceNodeSelection: _Optional[bool] = ..., sharedCounters: _Optional[_Iterable[_Union[ResourceSlice.CounterSet, _Mapping]]] = ...) -> None: ...
    METADATA_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    metadata: Meta
    spec: ResourceSlice.Spec
    def __init__(self, metadata: _Optional[_Union[Meta, _Mapping]] = ..., spec: _Optional[_Union[ResourceSlice.Spec, _Mapping]] = ...) -> None: ...

class DeviceSelector(_message.Message):
    __slots__ = ("cel",)
    class Cel(_message.Message):
        __slots__ = ("expression",)
        EXPRESSION_FIELD_NUMBER: _ClassVar[int]
        expression: str
        def __init__(self, expression: _Optional[str] = ...) -> None: ...
    CEL_FIELD_NUMBER: _ClassVar[int]
    cel: DeviceSelector.Cel
    def __init__(self, cel: _Optional[_Union[DeviceSelector.Cel, _Mapping]] = ...) -> None: ...

class DeviceClass(_message.Message):
    __slots__ = ("metadata", "spec")
    class DatedMeta(_message.Message):
        __slots__ = ("name", "namespace", "resourceVersion", "creationTimestamp")
        NAME_FIELD_NUMBER: _ClassVar[int]
        NAMESPACE_FIELD_NUMBER: _ClassVar[int]
        RESOURCEVERSION_FIELD_NUMBER: _ClassVar[int]
        CREATIONTIMESTAMP_FIELD_NUMBER: _ClassVar[int]
        name: str
        namespace: str
        resourceVersion: str
        creationTimestamp: Time
        def __init__(self, name: _Optional[str] = ..., namespace: _Optional[str] = ..., resourceVersion: _Optional[str] = ..., creationTimestamp: _Optional[_Union[Time, _Mapping]] = ...) -> None: ...
    class Spec(_message.Message):
        __slots__ = ("selectors", "extendedResourceName")
        SELECTORS_FIELD_NUMBER: _ClassVar[int]
        EXTENDEDRESOURCENAME_FIELD_NUMBER: _ClassVar[int]
        selectors: _containers.RepeatedCompositeFieldContainer[DeviceSelector]
        extendedResourceName: str
        def __init__(self, selectors: _Optional[_Iterable[_Union[DeviceSelector, _Mapping]]] = ..., extendedResourceName: _Optional[str] = ...) -> None: ...
    METADATA_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    metadata: DeviceClass.DatedMeta
    spec: DeviceClass.Spec
    def __init__(self, metadata: _Optional[_Union[DeviceClass.DatedMeta, _Mapping]] = ..., spec: _Optional[_Union[DeviceClass.Spec, _Mapping]] = ...) -> None: ...

class DeviceClaimSpec(_message.Message):
    __slots__ = ("devices",)
    class Exactly(_message.Message):
        __slots__ = ("deviceClassName", "selectors", "allocationMode", "count", "adminAccess", "tolerations", "capacity")
        DEVICECLASSNAME_FIELD_NUMBER: _ClassVar[int]
        SELECTORS_FIELD_NUMBER: _ClassVar[int]
        ALLOCATIONMODE_FIELD_NUMBER: _ClassVar[int]
        COUNT_FIELD_NUMBER: _ClassVar[int]
        ADMINACCESS_FIELD_NUMBER: _ClassVar[int]
        TOLERATIONS_FIELD_NUMBER: _ClassVar[int]
        CAPACITY_FIELD_NUMBER: _ClassVar[int]
        deviceClassName: str
        selectors: _containers.RepeatedCompositeFieldContainer[DeviceSelector]
        allocationMode: str
        count: int
        adminAccess: bool
        tolerations: _containers.RepeatedCompositeFieldContainer[Present]
        capacity: Present
        def __init__(self, deviceClassName: _Optional[str] = ..., selectors: _Optional[_Iterable[_Union[DeviceSelector, _Mapping]]] = ..., allocationMode: _Optional[str] = ..., count: _Optional[int] = ..., adminAccess: _Optional[bool] = ..., tolerations: _Optional[_Iterable[_Union[Present, _Mapping]]] = ..., capacity: _Optional[_Union[Present, _Mapping]] = ...) -> None: ...
    class Request(_message.Message):
        __slots__ = ("exactly", "firstAvailable")
        EXACTLY_FIELD_NUMBER: _ClassVar[int]
        FIRSTAVAILABLE_FIELD_NUMBER: _ClassVar[int]
        exactly: DeviceClaimSpec.Exactly
        firstAvailable: _containers.RepeatedCompositeFieldContainer[Present]
        def __init__(self, exactly: _Optional[_Union[DeviceClaimSpec.Exactly, _Mapping]] = ..., firstAvailable: _Optional[_Iterable[_Union[Present, _Mapping]]] = ...) -> None: ...
    class Devices(_message.Message):
        __slots__ = ("requests", "constraints")
        REQUESTS_FIELD_NUMBER: _ClassVar[int]
        CONSTRAINTS_FIELD_NUMBER: _ClassVar[int]
        requests: _containers.RepeatedCompositeFieldContainer[DeviceClaimSpec.Request]
        constraints: _containers.RepeatedCompositeFieldContainer[Present]
        def __init__(self, requests: _Optional[_Iterable[_Union[DeviceClaimSpec.Request, _Mapping]]] = ..., constraints: _Optional[_Iterable[_Union[Present, _Mapping]]] = ...) -> None: ...
    DEVICES_FIELD_NUMBER: _ClassVar[int]
    devices: DeviceClaimSpec.Devices
    def __init__(self, devices: _Optional[_Union[DeviceClaimSpec.Devices, _Mapping]] = ...) -> None: ...

class ResourceClaim(_message.Message):
    __slots__ = ("metadata", "spec", "status")
    class Result(_message.Message):
        __slots__ = ("driver", "pool", "device", "adminAccess", "shareID", "consumedCapacity")
        DRIVER_FIELD_NUMBER: _ClassVar[int]
        POOL_FIELD_NUMBER: _ClassVar[int]
        DEVICE_FIELD_NUMBER: _ClassVar[int]
        ADMINACCESS_FIELD_NUMBER: _ClassVar[int]
        SHAREID_FIELD_NUMBER: _ClassVar[int]
        CONSUMEDCAPACITY_FIELD_NUMBER: _ClassVar[int]
        driver: str
        pool: str
        device: str
        adminAccess: bool
        shareID: str
        consumedCapacity: _containers.RepeatedScalarFieldContainer[bytes]
        def __init__(self, driver: _Optional[str] = ..., pool: _Optional[str] = ..., device: _Optional[str] = ..., adminAccess: _Optional[bool] = ..., shareID: _Optional[str] = ..., consumedCapacity: _Optional[_Iterable[bytes]] = ...) -> None: ...
    class Devices(_message.Message):
        __slots__ = ("results",)
        RESULTS_FIELD_NUMBER: _ClassVar[int]
        results: _containers.RepeatedCompositeFieldContainer[ResourceClaim.Result]
        def __init__(self, results: _Optional[_Iterable[_Union[ResourceClaim.Result, _Mapping]]] = ...) -> None: ...
    class Allocation(_message.Message):
        __slots__ = ("devices", "nodeSelector")
        DEVICES_FIELD_NUMBER: _ClassVar[int]
        NODESELECTOR_FIELD_NUMBER: _ClassVar[int]
        devices: ResourceClaim.Devices
        nodeSelector: NodeSelector
        def __init__(self, devices: _Optional[_Union[ResourceClaim.Devices, _Mapping]] = ..., nodeSelector: _Optional[_Union[NodeSelector, _Mapping]] = ...) -> None: ...
    class Status(_message.Message):
        __slots__ = ("allocation", "reservedFor")
        ALLOCATION_FIELD_NUMBER: _ClassVar[int]
        RESERVEDFOR_FIELD_NUMBER: _ClassVar[int]
        allocation: ResourceClaim.Allocation
        reservedFor: _containers.RepeatedCompositeFieldContainer[Present]
        def __init__(self, allocation: _Optional[_Union[ResourceClaim.Allocation, _Mapping]] = ..., reservedFor: _Optional[_Iterable[_Union[Present, _Mapping]]] = ...) -> None: ...
    METADATA_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    metadata: Meta
    spec: bytes
    status: ResourceClaim.Status
    def __init__(self, metadata: _Optional[_Union[Meta, _Mapping]] = ..., spec: _Optional[bytes] = ..., status: _Optional[_Union[ResourceClaim.Status, _Mapping]] = ...) -> None: ...

class ResourceClaimTemplate(_message.Message):
    __slots__ = ("metadata", "spec")
    class Spec(_message.Message):
        __slots__ = ("spec",)
        SPEC_FIELD_NUMBER: _ClassVar[int]
        spec: bytes
        def __init__(self, spec: _Optional[bytes] = ...) -> None: ...
    METADATA_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    metadata: Meta
    spec: ResourceClaimTemplate.Spec
    def __init__(self, metadata: _Optional[_Union[Meta, _Mapping]] = ..., spec: _Optional[_Union[ResourceClaimTemplate.Spec, _Mapping]] = ...) -> None: ...

class DeviceTaintRule(_message.Message):
    __slots__ = ("metadata", "spec")
    class Selector(_message.Message):
        __slots__ = ("driver", "pool", "device")
        DRIVER_FIELD_NUMBER: _ClassVar[int]
        POOL_FIELD_NUMBER: _ClassVar[int]
        DEVICE_FIELD_NUMBER: _ClassVar[int]
        driver: str
        pool: str
        device: str
        def __init__(self, driver: _Optional[str] = ..., pool: _Optional[str] = ..., device: _Optional[str] = ...) -> None: ...
    class Spec(_message.Message):
        __slots__ = ("deviceSelector", "taint")
        DEVICESELECTOR_FIELD_NUMBER: _ClassVar[int]
        TAINT_FIELD_NUMBER: _ClassVar[int]
        deviceSelector: DeviceTaintRule.Selector
        taint: Taint
        def __init__(self, deviceSelector: _Optional[_Union[DeviceTaintRule.Selector, _Mapping]] = ..., taint: _Optional[_Union[Taint, _Mapping]] = ...) -> None: ...
    METADATA_FIELD_NUMBER: _ClassVar[int]
    SPEC_FIELD_NUMBER: _ClassVar[int]
    metadata: Meta
    spec: DeviceTaintRule.Spec
    def __init__(self, metadata: _Optional[_Union[Meta, _Mapping]] = ..., spec: _Optional[_Union[DeviceTaintRule.Spec, _Mapping]] = ...) -> None: ...

class ListMeta(_message.Message):
    __slots__ = ("resourceVersion", "next")
    RESOURCEVERSION_FIELD_NUMBER: _ClassVar[int]
    NEXT_FIELD_NUMBER: _ClassVar[int]
    resourceVersion: str
    next: str
    def __init__(self, resourceVersion: _Optional[str] = ..., next: _Optional[str] = ...) -> None: ...

class Envelope(_message.Message):
    __slots__ = ("type", "payload")
    class Type(_message.Message):
        __slots__ = ("kind",)
        KIND_FIELD_NUMBER: _ClassVar[int]
        kind: str
        def __init__(self, kind: _Optional[str] = ...) -> None: ...
    TYPE_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    type: Envelope.Type
    payload: bytes
    def __init__(self, type: _Optional[_Union[Envelope.Type, _Mapping]] = ..., payload: _Optional[bytes] = ...) -> None: ...

class WatchEvent(_message.Message):
    __slots__ = ("type", "object")
    class Object(_message.Message):
        __slots__ = ("body",)
        BODY_FIELD_NUMBER: _ClassVar[int]
        body: bytes
        def __init__(self, body: _Optional[bytes] = ...) -> None: ...
    TYPE_FIELD_NUMBER: _ClassVar[int]
    OBJECT_FIELD_NUMBER: _ClassVar[int]
    type: str
    object: WatchEvent.Object
    def __init__(self, type: _Optional[str] = ..., object: _Optional[_Union[WatchEvent.Object, _Mapping]] = ...) -> None: ...

class Status(_message.Message):
    __slots__ = ("message", "details", "code")
    class Cause(_message.Message):
        __slots__ = ("reason",)
        REASON_FIELD_NUMBER: _ClassVar[int]
        reason: str
        def __init__(self, reason: _Optional[str] = ...) -> None: ...
    class Details(_message.Message):
        __slots__ = ("causes", "retryAfterSeconds")
        CAUSES_FIELD_NUMBER: _ClassVar[int]
        RETRYAFTERSECONDS_FIELD_NUMBER: _ClassVar[int]
        causes: _containers.RepeatedCompositeFieldContainer[Status.Cause]
        retryAfterSeconds: int
        def __init__(self, causes: _Optional[_Iterable[_Union[Status.Cause, _Mapping]]] = ..., retryAfterSeconds: _Optional[int] = ...) -> None: ...
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    message: str
    details: Status.Details
    code: int
    def __init__(self, message: _Optional[str] = ..., details: _Optional[_Union[Status.Details, _Mapping]] = ..., code: _Optional[int] = ...) -> None: ...
