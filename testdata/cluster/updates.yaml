# Template name, case name, and two sets of edits: "old" makes the stored object from the template, and "new" changes that.
# The server decides whether each update is valid.
ConfigMap:
  data: {new: {data/mode: slow}}
  immutable-data: {old: {immutable: true}, new: {data/mode: slow}}
  immutable-label: {old: {immutable: true}, new: {metadata/labels/team: web}}
  becomes-immutable: {new: {immutable: true, data/mode: slow}}
  becomes-mutable: {old: {immutable: true}, new: {immutable: null}}
  outgrows-annotation: {new: {data/mode: $300_KB}}
  create-policy-does-not-apply: {old: {metadata/namespace: policed, metadata/labels/team: web}, new: {metadata/labels: null}}
Secret:
  data: {new: {stringData/user: another-user}}
  type: {new: {type: example.com/custom}}
  default-type-omitted: {new: {type: null}}
  immutable-data: {old: {immutable: true}, new: {stringData/user: another-user}}
  immutable-same-bytes: {old: {immutable: true}, new: {stringData: null, data/user: YWRtaW5pc3RyYXRvcg==}}
Service:
  port: {new: {spec/ports/0/port: 81}}
  to-headless: {new: {spec/clusterIP: None}}
  from-headless: {old: {spec/clusterIP: None}, new: {spec/clusterIP: null}}
  cluster-ip: {old: {spec/clusterIP: 10.96.0.21}, new: {spec/clusterIP: 10.96.0.22}}
  cluster-ip-omitted: {old: {spec/clusterIP: 10.96.0.23}, new: {spec/clusterIP: null}}
  to-node-port: {new: {spec/type: NodePort}}
  from-load-balancer: {old: {spec/type: LoadBalancer}, new: {spec/type: ClusterIP}}
  to-external-name: {new: {spec/type: ExternalName, spec/externalName: db.example.com}}
  headless-to-load-balancer: {old: {spec/clusterIP: None}, new: {spec/type: LoadBalancer, spec/clusterIP: null}}
  load-balancer-class: {old: {spec/type: LoadBalancer, spec/loadBalancerClass: example.com/first}, new: {spec/loadBalancerClass: example.com/second}}
PersistentVolumeClaim:
  grows: {new: {spec/resources/requests/storage: 4Gi}}
  shrinks: {new: {spec/resources/requests/storage: 1Gi}}
  same-size-in-other-unit: {new: {spec/resources/requests/storage: 2048Mi}}
  class: {new: {spec/storageClassName: slow}}
  class-omitted: {new: {spec/storageClassName: null}}
  access-modes: {new: {spec/accessModes: [ReadWriteMany]}}
  default-volume-mode: {new: {spec/volumeMode: Filesystem}}
  block-volume-mode: {new: {spec/volumeMode: Block}}
  volume-name: {old: {spec/volumeName: first}, new: {spec/volumeName: second}}
  attributes-class: {new: {spec/volumeAttributesClassName: gold}}
PersistentVolume:
  source: {new: {spec/csi/volumeHandle: second}}
  reclaim-policy: {new: {spec/persistentVolumeReclaimPolicy: Delete}}
Pod:
  image: {new: {spec/containers/0/image: 'web:2'}}
  variable: {new: {spec/containers/0/env/0/value: slow}}
  resources: {new: {spec/containers/0/resources/limits/cpu: '2'}}
Deployment:
  image: {new: {spec/template/spec/containers/0/image: 'web:2'}}
  selector: {new: &relabel {spec/selector/matchLabels/tier: front, spec/template/metadata/labels/tier: front}}
  selector-with-server-side-apply: {old: &serverSide {metadata/annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}}, new: *relabel}
  template-label: {new: {spec/template/metadata/labels/tier: front}}
  template-leaves-selector: {new: {spec/template/metadata/labels/app: other}}
  to-recreate: {new: {spec/strategy/type: Recreate}}
  to-recreate-with-server-side-apply: {old: *serverSide, new: {spec/strategy/type: Recreate}}
  policy-forbids-scale-down: {old: {metadata/namespace: policed}, new: {spec/replicas: 1}}
  policy-allows-scale-up: {old: {metadata/namespace: policed}, new: {spec/replicas: 3}}
DaemonSet:
  selector: {new: *relabel}
ReplicaSet:
  selector: {new: *relabel}
ReplicationController:
  selector: {new: {spec/selector/tier: front, spec/template/metadata/labels/tier: front}}
StatefulSet:
  selector: {new: *relabel}
  replicas: {new: {spec/replicas: 3, spec/minReadySeconds: 5}}
  service-name: {new: {spec/serviceName: other}}
  pod-management: {new: {spec/podManagementPolicy: Parallel}}
  default-pod-management: {new: {spec/podManagementPolicy: OrderedReady}}
  history-limit: {new: {spec/revisionHistoryLimit: 3}}
  claim-template-size: {new: {spec/volumeClaimTemplates/0/spec/resources/requests/storage: 4Gi}}
  claim-template-label: {new: {spec/volumeClaimTemplates/0/metadata/labels/version: second}}
  claim-template-default: {new: {spec/volumeClaimTemplates/0/spec/volumeMode: Filesystem}}
  claim-template-type: {new: {spec/volumeClaimTemplates/0/apiVersion: v1, spec/volumeClaimTemplates/0/kind: PersistentVolumeClaim}}
Job:
  image: {new: {spec/template/spec/containers/0/image: 'web:2'}}
  label: {new: {metadata/labels/team: web}}
  parallelism: {new: {spec/parallelism: 2}}
  completions: {new: {spec/completions: 2}}
  backoff-limit: {new: {spec/backoffLimit: 5}}
  suspended-node-selector: {old: {spec/suspend: true}, new: {spec/template/spec/nodeSelector: {zone: east}}}
CronJob:
  image: {new: {spec/jobTemplate/spec/template/spec/containers/0/image: 'web:2'}}
PodDisruptionBudget:
  selector: {new: {spec/selector/matchLabels/tier: front}}
RoleBinding:
  role: {new: {roleRef/name: writer}}
  default-api-group-omitted: {new: {roleRef/apiGroup: null}}
  subject: {new: {subjects/0/name: other}}
ClusterRoleBinding:
  role: {new: {roleRef/name: writer}}
StorageClass:
  parameters: {new: {parameters/type: hdd}}
  reclaim-policy: {new: {reclaimPolicy: Retain}}
  binding-mode: {new: {volumeBindingMode: WaitForFirstConsumer}}
  expansion: {new: {allowVolumeExpansion: true}}
CSIDriver:
  attach-required: {new: {spec/attachRequired: false}}
  group-policy: {new: {spec/fsGroupPolicy: None}}
VolumeAttributesClass:
  parameters: {new: {parameters/iops: low}}
PriorityClass:
  value: {new: {value: 2000}}
  description: {new: {description: batch jobs}}
RuntimeClass:
  handler: {new: {handler: other}}
IngressClass:
  controller: {new: {spec/controller: example.com/other}}
EndpointSlice:
  address-type: {new: {addressType: IPv6, endpoints/0/addresses: ['2001:db8::1']}}
ResourceQuota:
  scopes: {new: {spec/scopes: [Terminating]}}
ResourceClaimTemplate:
  count: {new: {spec/spec/devices/requests/0/exactly/count: 2}}
CustomResourceDefinition:
  scope: {new: {spec/scope: Cluster}}
  kind: {new: {spec/names/kind: Gizmo}}
  version-added: {new: {spec/versions/1: {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}}}
  stored-version-removed: {new: {spec/versions/0/name: v2}}
Widget:
  size: {new: {spec/size: 4}}
  size-breaks-rule: {new: {spec/size: 11}}
  defaulted-immutable-field: {new: {spec/region: west}}
  default-made-explicit: {new: {spec/region: east}}
  immutable-field-omitted: {old: {spec/region: west}, new: {spec/region: null}}
  revision-increases: {new: {spec/revision: 3}}
  revision-decreases: {new: {spec/revision: 1}}
  owner-removed: {new: {spec/owner: null}}
  list-item-changed: {new: {spec/routes/0/weight: 2}}
  list-item-replaced: {new: {spec/routes/0: {name: second, weight: 2}}}
