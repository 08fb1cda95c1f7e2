# A valid manifest of every kind, by template name. The other files edit these: a key of an edit is a field path such as
# spec/ports/0/name, in which ~1 is a slash, and null deletes the field.
# $NAME and $ID are unique to a case, $REPOSITORY is the repository's URL, and $64_BYTES and $300_KB are text of that size.
ConfigMap: {apiVersion: v1, kind: ConfigMap, metadata: &namespaced {name: $NAME, namespace: cases}, data: {mode: fast}, binaryData: {blob: AAEC}}
Secret: {apiVersion: v1, kind: Secret, metadata: *namespaced, type: Opaque, data: {password: aHVudGVyMi1odW50ZXIy}, stringData: {user: administrator}}
Namespace: {apiVersion: v1, kind: Namespace, metadata: {name: $NAME, labels: {team: web}, annotations: {example.com/note: text}}}
ServiceAccount: {apiVersion: v1, kind: ServiceAccount, metadata: *namespaced, automountServiceAccountToken: false, imagePullSecrets: [{name: registry}]}
Service:
  apiVersion: v1
  kind: Service
  metadata: *namespaced
  spec: {type: ClusterIP, selector: &labels {app: web}, sessionAffinity: None, ports: [{name: http, port: 80, targetPort: 8080, protocol: TCP}]}
Endpoints: {apiVersion: v1, kind: Endpoints, metadata: *namespaced, subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{name: http, port: 80}]}]}
LimitRange:
  apiVersion: v1
  kind: LimitRange
  metadata: *namespaced
  spec: {limits: [{type: Container, min: {cpu: 100m}, max: {cpu: '2'}, default: {cpu: '1'}}]}
ResourceQuota: {apiVersion: v1, kind: ResourceQuota, metadata: *namespaced, spec: {hard: {pods: '10'}, scopes: [BestEffort]}}
Node: {apiVersion: v1, kind: Node, metadata: &cluster {name: $NAME}, spec: {podCIDRs: [192.0.2.0/24], taints: [{key: gpu, value: large, effect: NoSchedule}]}}
PersistentVolumeClaim:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: *namespaced
  spec: &claim {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 2Gi}}}
PersistentVolume:
  apiVersion: v1
  kind: PersistentVolume
  metadata: *cluster
  spec: {accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}, persistentVolumeReclaimPolicy: Retain, csi: {driver: disk.example.com, volumeHandle: first}}
Pod:
  apiVersion: v1
  kind: Pod
  metadata: *namespaced
  spec:
    terminationGracePeriodSeconds: 30
    tolerations: [{key: gpu, operator: Equal, value: large, effect: NoSchedule}]
    volumes: [{name: cache, emptyDir: {}}]
    containers:
      - name: web
        image: web:1
        env: [{name: MODE, value: fast}]
        ports: [{name: http, containerPort: 8080}]
        resources: {requests: {cpu: 100m}, limits: {cpu: '1'}}
        readinessProbe: {httpGet: {path: /, port: http}, periodSeconds: 5}
        volumeMounts: [{name: cache, mountPath: /cache}]
PodTemplate:
  apiVersion: v1
  kind: PodTemplate
  metadata: *namespaced
  template: &template {metadata: {labels: *labels}, spec: {containers: &containers [{name: web, image: 'web:1'}]}}
ReplicationController: {apiVersion: v1, kind: ReplicationController, metadata: *namespaced, spec: {replicas: 2, selector: *labels, template: *template}}
Deployment: {apiVersion: apps/v1, kind: Deployment, metadata: *namespaced, spec: {replicas: 2, selector: &selector {matchLabels: *labels}, template: *template}}
ReplicaSet: {apiVersion: apps/v1, kind: ReplicaSet, metadata: *namespaced, spec: {replicas: 2, selector: *selector, template: *template}}
DaemonSet: {apiVersion: apps/v1, kind: DaemonSet, metadata: *namespaced, spec: {updateStrategy: {type: RollingUpdate}, selector: *selector, template: *template}}
StatefulSet:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: *namespaced
  spec: {replicas: 2, serviceName: web, selector: *selector, template: *template, volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]}
ControllerRevision: {apiVersion: apps/v1, kind: ControllerRevision, metadata: *namespaced, revision: 1, data: {mode: fast}}
Job: {apiVersion: batch/v1, kind: Job, metadata: *namespaced, spec: &job {backoffLimit: 2, template: {spec: {restartPolicy: Never, containers: *containers}}}}
CronJob: {apiVersion: batch/v1, kind: CronJob, metadata: *namespaced, spec: {schedule: 0 3 * * *, concurrencyPolicy: Forbid, jobTemplate: {spec: *job}}}
HorizontalPodAutoscalerV1:
  apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  metadata: *namespaced
  spec: {scaleTargetRef: &target {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 2, maxReplicas: 4, targetCPUUtilizationPercentage: 80}
HorizontalPodAutoscaler:
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: *namespaced
  spec: {scaleTargetRef: *target, minReplicas: 2, maxReplicas: 4, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]}
PodDisruptionBudget: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: *namespaced, spec: {minAvailable: 1, selector: *selector}}
Ingress:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: *namespaced
  spec:
    ingressClassName: public
    tls: [{hosts: [web.example.com], secretName: web}]
    rules: [{host: web.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]
IngressClass: {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: *cluster, spec: {controller: example.com/ingress}}
NetworkPolicy:
  apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata: *namespaced
  spec: {podSelector: *selector, policyTypes: [Ingress], ingress: [{from: [{ipBlock: {cidr: 192.0.2.0/24}}], ports: [{port: 80, protocol: TCP}]}]}
IPAddress: {apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: '2001:db8::$ID'}, spec: {parentRef: {resource: services, namespace: cases, name: web}}}
ServiceCIDR: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, metadata: *cluster, spec: {cidrs: [198.51.100.0/24]}}
EndpointSlice:
  apiVersion: discovery.k8s.io/v1
  kind: EndpointSlice
  metadata: *namespaced
  addressType: IPv4
  endpoints: [{addresses: [192.0.2.1]}]
  ports: [{name: http, port: 80}]
Role: {apiVersion: &rbac rbac.authorization.k8s.io/v1, kind: Role, metadata: *namespaced, rules: &rules [{apiGroups: [''], resources: [pods], verbs: [get]}]}
ClusterRole: {apiVersion: *rbac, kind: ClusterRole, metadata: *cluster, rules: *rules}
RoleBinding:
  apiVersion: *rbac
  kind: RoleBinding
  metadata: *namespaced
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
  subjects: &subjects [{kind: ServiceAccount, name: web, namespace: cases}]
ClusterRoleBinding: {apiVersion: *rbac, kind: ClusterRoleBinding, metadata: *cluster, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}, subjects: *subjects}
StorageClass: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: *cluster, provisioner: disk.example.com, reclaimPolicy: Delete, parameters: {type: ssd}}
CSIDriver: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: *cluster, spec: {attachRequired: true, fsGroupPolicy: File, volumeLifecycleModes: [Persistent]}}
CSINode: {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: *cluster, spec: {drivers: [{name: disk.example.com, nodeID: first, allocatable: {count: 8}}]}}
CSIStorageCapacity: {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: *namespaced, storageClassName: fast, capacity: 1Ti, nodeTopology: *selector}
VolumeAttachment: {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: *cluster, spec: {attacher: disk.example.com, nodeName: first, source: {persistentVolumeName: data}}}
VolumeAttributesClass: {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: *cluster, driverName: disk.example.com, parameters: {iops: high}}
PriorityClass: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: *cluster, value: 1000, preemptionPolicy: Never}
RuntimeClass: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: *cluster, handler: sandbox, overhead: {podFixed: {cpu: 100m}}}
CertificateSigningRequest:
  apiVersion: certificates.k8s.io/v1
  kind: CertificateSigningRequest
  metadata: *cluster
  spec:
    signerName: example.com/signer
    usages: [client auth]
    expirationSeconds: 3600
    request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHUU1FUUNBUUF3RVRFUE1BMEdBMVVFQXd3R1kyeHBaVzUwTUNvd0JRWURLMlZ3QXlFQWtiL3lLSkdoL3Brawp0KzRQRlhhV2x3QW9MZFNwK3A3bmVHeHExY2ZIMW1TZ0FEQUZCZ01yWlhBRFFRRDk0b21TT3ZUM2RYam1HK3JECkRQL0FFZXpUOU1uZnFMRnBmRlVmZ3kwN0pHMGR0TkdoZUMvcEdqSkhzUkg1VXIwN3F4VllxSENudjhQYzdkVVUKK2M0QwotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
APIService:
  apiVersion: apiregistration.k8s.io/v1
  kind: APIService
  metadata: {name: v1.$NAME.example.com}
  spec: {group: $NAME.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 10}
CustomResourceDefinition:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: gadgets.$NAME.example.com}
  spec:
    group: $NAME.example.com
    scope: Namespaced
    names: {kind: Gadget, plural: gadgets}
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}]
MutatingWebhookConfiguration:
  apiVersion: &admission admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata: *cluster
  webhooks: &webhooks
    - name: check.example.com
      admissionReviewVersions: [v1]
      sideEffects: None
      timeoutSeconds: 5
      clientConfig: {service: {name: webhook, namespace: cases, path: /check}}
      rules: &unusedRules [{apiGroups: [unused.example.com], apiVersions: [v1], operations: [CREATE], resources: [things]}]
ValidatingWebhookConfiguration: {apiVersion: *admission, kind: ValidatingWebhookConfiguration, metadata: *cluster, webhooks: *webhooks}
ValidatingAdmissionPolicy:
  apiVersion: *admission
  kind: ValidatingAdmissionPolicy
  metadata: *cluster
  spec: {failurePolicy: Fail, matchConstraints: {resourceRules: *unusedRules}, validations: [{expression: object.size < 5}]}
ValidatingAdmissionPolicyBinding: {apiVersion: *admission, kind: ValidatingAdmissionPolicyBinding, metadata: *cluster, spec: {policyName: unused, validationActions: [Deny]}}
FlowSchema:
  apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: FlowSchema
  metadata: *cluster
  spec:
    matchingPrecedence: 500
    priorityLevelConfiguration: {name: workload-low}
    rules: [{subjects: [{kind: User, user: {name: batch}}], nonResourceRules: [{verbs: [get], nonResourceURLs: [/healthz]}]}]
PriorityLevelConfiguration:
  apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: PriorityLevelConfiguration
  metadata: *cluster
  spec: {type: Limited, limited: {nominalConcurrencyShares: 10, limitResponse: {type: Queue, queuing: {queues: 16, handSize: 4, queueLengthLimit: 50}}}}
DeviceClass: {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: *cluster, spec: {selectors: [{cel: {expression: device.driver == "gpu.example.com"}}]}}
ResourceClaim:
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: *namespaced
  spec: &devices {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu, allocationMode: ExactCount, count: 1}}]}}
ResourceClaimTemplate: {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: *namespaced, spec: {spec: *devices}}
ResourceSlice:
  apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: *cluster
  spec: {driver: gpu.example.com, nodeName: first, pool: {name: first, generation: 1, resourceSliceCount: 1}, devices: [{name: gpu}]}
Widget:
  apiVersion: example.com/v1
  kind: Widget
  metadata: *namespaced
  spec: {size: 3, tier: gold, owner: web, revision: 2, tags: [public], routes: [{name: first, weight: 1}]}
Application:
  apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: &argocd {name: $NAME, namespace: argocd}
  spec: &application
    project: default
    source: {repoURL: $REPOSITORY, targetRevision: HEAD, path: empty}
    destination: {server: 'https://kubernetes.default.svc', namespace: cases}
ApplicationSet:
  apiVersion: argoproj.io/v1alpha1
  kind: ApplicationSet
  metadata: *argocd
  spec: {generators: [{list: {elements: [{name: first}]}}], template: {metadata: {name: '$NAME-{{name}}'}, spec: *application}}
AppProject: {apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: *argocd, spec: {sourceRepos: ['*']}}
