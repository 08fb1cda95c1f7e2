# Template name, case name, edits. The server decides whether each result is valid.
ConfigMap:
  upper-case-name: {metadata/name: Case-$ID}
  underscore-in-name: {metadata/name: case_$ID}
  dotted-name: {metadata/name: $NAME.example}
  name-of-256-bytes: {metadata/name: $NAME$64_BYTES$64_BYTES$64_BYTES$64_BYTES}
  long-label-value: {metadata/labels/version: $64_BYTES}
  plus-in-label-value: {metadata/labels/chart: web-1.0.0+build}
  numeric-label-value: {metadata/labels/version: 1}
  empty-label-value: {metadata/labels/version: ''}
  two-slashes-in-label-key: {metadata/labels: {a/b/c: d}}
  space-in-annotation-key: {metadata/annotations: {a b: c}}
  unqualified-finalizer: {metadata/finalizers: [cleanup]}
  qualified-finalizer: {metadata/finalizers: [example.com/cleanup]}
  owner-without-uid: {metadata/ownerReferences: [{apiVersion: v1, kind: Pod, name: web}]}
  slash-in-key: {data: {conf/app: x}}
  key-in-both-maps: {data/blob: x}
  boolean-value: {data/debug: true}
  unknown-field: {dta: {a: b}}
  too-large-for-client-side-apply: {data/mode: $300_KB}
  large-with-server-side-apply: {data/mode: $300_KB, metadata/annotations: &serverSide {argocd.argoproj.io/sync-options: ServerSideApply=true}}
  over-one-mebibyte: {data/mode: $300_KB$300_KB$300_KB$300_KB, metadata/annotations: *serverSide}
  unknown-field-with-server-side-apply: {dta: {a: b}, metadata/annotations: *serverSide}
  policy-violated: {metadata/namespace: policed}
  policy-satisfied: {metadata/namespace: policed, metadata/labels/team: web}
Secret:
  not-base64: {data/password: not base64!}
  tls-without-key: {type: kubernetes.io/tls, stringData: {tls.crt: certificate-text}}
  tls-with-both-keys: {type: kubernetes.io/tls, stringData: {tls.crt: certificate-text, tls.key: private-key-text}}
  docker-config-not-json: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: plain-text-value}}
  docker-config-json: {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '{"auths": {}}'}}
  docker-config-in-data: {type: kubernetes.io/dockerconfigjson, data: {.dockerconfigjson: eyJhdXRocyI6IHt9fQ==}}
  basic-auth-without-keys: {type: kubernetes.io/basic-auth, data: null}
  ssh-with-empty-key: {type: kubernetes.io/ssh-auth, stringData: {ssh-privatekey: ''}}
  token-without-account: {type: kubernetes.io/service-account-token}
  too-large-for-client-side-apply: {stringData/user: $300_KB}
  over-one-mebibyte: {stringData/user: $300_KB$300_KB$300_KB$300_KB, metadata/annotations: *serverSide}
Namespace:
  dotted-name: {metadata/name: $NAME.example}
  unknown-pod-security-level: {metadata/labels: {pod-security.kubernetes.io/enforce: strict}}
Service:
  name-starts-with-digit: {metadata/name: $ID-case}
  dotted-name: {metadata/name: $NAME.example}
  no-ports: {spec/ports: null}
  headless-without-ports: {spec/ports: null, spec/clusterIP: None}
  unnamed-second-port: {spec/ports/1: {port: 443}}
  duplicate-port: {spec/ports/1: {name: other, port: 80}}
  same-port-for-udp: {spec/ports/1: {name: other, port: 80, protocol: UDP}}
  lower-case-protocol: {spec/ports/0/protocol: tcp}
  quoted-target-port: {spec/ports/0/targetPort: '8080'}
  node-port-on-cluster-ip: {spec/ports/0/nodePort: 30080}
  node-port: {spec/type: NodePort}
  load-balancer: {spec/type: LoadBalancer, spec/externalTrafficPolicy: Local}
  headless-load-balancer: {spec/type: LoadBalancer, spec/clusterIP: None}
  traffic-policy-on-cluster-ip: {spec/externalTrafficPolicy: Local}
  source-range-without-mask: {spec/type: LoadBalancer, spec/loadBalancerSourceRanges: [192.0.2.1]}
  external-name: {spec: {type: ExternalName, externalName: db.example.com}}
  external-name-missing: {spec: {type: ExternalName}}
  malformed-cluster-ip: {spec/clusterIP: none}
  fixed-cluster-ip: {spec/clusterIP: 10.96.5.5}
  dual-stack-preferred: {spec/ipFamilyPolicy: PreferDualStack}
Pod:
  no-containers: {spec/containers: []}
  duplicate-container-name: {spec/containers/1: {name: web, image: 'web:1'}}
  init-container-with-same-name: {spec/initContainers: [{name: web, image: 'web:1'}]}
  init-container-with-probe: {spec/initContainers: [{name: init, image: 'web:1', readinessProbe: {tcpSocket: {port: 80}}}]}
  sidecar-with-probe: {spec/initContainers: [{name: init, image: 'web:1', restartPolicy: Always, readinessProbe: {tcpSocket: {port: 80}}}]}
  request-above-limit: {spec/containers/0/resources/requests/cpu: '2'}
  malformed-quantity: {spec/containers/0/resources/limits/memory: 1GB}
  unknown-resource: {spec/containers/0/resources/limits/gpu: 1}
  extended-request-without-limit: {spec/containers/0/resources/requests/example.com~1gpu: 1}
  mount-without-volume: {spec/volumes: null}
  duplicate-mount-path: {spec/containers/0/volumeMounts/1: {name: cache, mountPath: /cache}}
  absolute-sub-path: {spec/containers/0/volumeMounts/0/subPath: /data}
  volume-with-two-sources: {spec/volumes/0/configMap: {name: web}}
  volume-without-source: {spec/volumes/0/emptyDir: null}
  decimal-file-mode: {spec/volumes/1: {name: keys, secret: {secretName: keys, defaultMode: 644}}}
  long-port-name: {spec/containers/0/ports/0/name: prometheus-metrics}
  probe-without-handler: {spec/containers/0/readinessProbe/httpGet: null}
  probe-with-two-handlers: {spec/containers/0/readinessProbe/tcpSocket: {port: 80}}
  liveness-success-threshold: {spec/containers/0/livenessProbe: {tcpSocket: {port: 80}, successThreshold: 2}}
  value-and-value-from: {spec/containers/0/env/0/valueFrom: {fieldRef: {fieldPath: metadata.name}}}
  unsupported-field-reference: {spec/containers/0/env/0: {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.node}}}}
  numeric-variable: {spec/containers/0/env/0/value: 8080}
  equals-sign-in-variable-name: {spec/containers/0/env/0/name: A=B}
  duplicate-variable: {spec/containers/0/env/1: {name: MODE, value: slow}}
  duplicate-variable-with-server-side-apply: {spec/containers/0/env/1: {name: MODE, value: slow}, metadata/annotations: *serverSide}
  unknown-pull-policy: {spec/containers/0/imagePullPolicy: always}
  privileged: {spec/containers/0/securityContext: {privileged: true}}
  privileged-without-escalation: {spec/containers/0/securityContext: {privileged: true, allowPrivilegeEscalation: false}}
  host-network-port-mismatch: {spec/hostNetwork: true, spec/containers/0/ports/0/hostPort: 80}
  toleration-exists-with-value: {spec/tolerations/0/operator: Exists}
  toleration-greater-than: {spec/tolerations/0/operator: Gt, spec/tolerations/0/value: '5'}
  dns-none-without-config: {spec/dnsPolicy: None}
  spread-without-skew: {spec/topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]}
  affinity-without-topology-key: {spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {}}]}
  baseline-satisfied: {metadata/namespace: baseline}
  baseline-host-path: {metadata/namespace: baseline, spec/volumes/0: {name: cache, hostPath: {path: /cache}}}
  baseline-privileged: {metadata/namespace: baseline, spec/containers/0/securityContext: {privileged: true}}
  restricted-violated: {metadata/namespace: restricted}
  restricted-warning-only: {metadata/namespace: warned}
  restricted-satisfied:
    metadata/namespace: restricted
    spec/securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
    spec/containers/0/securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
Deployment:
  selector-misses-template: {spec/template/metadata/labels/app: other}
  no-selector: {spec/selector: null}
  expression-without-values: {spec/selector/matchExpressions: [{key: app, operator: In}]}
  restart-never: {spec/template/spec/restartPolicy: Never}
  active-deadline: {spec/template/spec/activeDeadlineSeconds: 60}
  no-image: {spec/template/spec/containers/0/image: null}
  recreate-with-rolling-update: {spec/strategy: {type: Recreate, rollingUpdate: {maxSurge: 1}}}
  no-surge-and-none-unavailable: {spec/strategy/rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}
  over-100-percent-unavailable: {spec/strategy/rollingUpdate: {maxUnavailable: 150%}}
  deadline-below-ready-seconds: {spec/minReadySeconds: 700}
  with-status: {status: {replicas: -1}}
  duplicate-port-with-server-side-apply: {spec/template/spec/containers/0/ports: [{containerPort: 80}, {containerPort: 80}], metadata/annotations: *serverSide}
  policy-violated: {metadata/namespace: policed, spec/replicas: 6}
  policy-satisfied-by-default: {metadata/namespace: policed, spec/replicas: null}
  policy-condition-not-matched: {metadata/namespace: policed, spec/replicas: 6, metadata/labels/exempt: 'true'}
  policy-warning-only: {metadata/namespace: warned, spec/replicas: 6}
  policy-not-bound: {spec/replicas: 6}
StatefulSet:
  mount-of-claim-template: {spec/template/spec/containers/0/volumeMounts: [{name: data, mountPath: /data}]}
  mount-without-volume: {spec/template/spec/containers/0/volumeMounts: [{name: other, mountPath: /data}]}
  no-service-name: {spec/serviceName: null}
  dotted-name: {metadata/name: $NAME.example}
  unknown-pod-management: {spec/podManagementPolicy: Ordered}
  claim-template-without-size: {spec/volumeClaimTemplates/0/spec/resources: null}
  on-delete-with-partition: {spec/updateStrategy: {type: OnDelete, rollingUpdate: {partition: 1}}}
DaemonSet:
  surge-and-unavailable: {spec/updateStrategy/rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}
  recreate: {spec/updateStrategy/type: Recreate}
Job:
  default-restart-policy: {spec/template/spec/restartPolicy: null}
  selector-without-manual-selector: {spec/selector: {matchLabels: {app: web}}, spec/template/metadata/labels/app: web}
  manual-selector: {spec/manualSelector: true, spec/selector: {matchLabels: {app: web}}, spec/template/metadata/labels/app: web}
  long-name: {metadata/name: $NAME$64_BYTES}
  indexed-without-completions: {spec/completionMode: Indexed, spec/parallelism: 2}
  indexed: {spec/completionMode: Indexed, spec/completions: 3}
CronJob:
  six-fields: {spec/schedule: 0 0 3 * * *}
  hour-out-of-range: {spec/schedule: 0 25 * * *}
  macro: {spec/schedule: '@daily'}
  time-zone-in-schedule: {spec/schedule: TZ=UTC 0 3 * * *}
  time-zone: {spec/timeZone: Europe/Paris}
  unknown-time-zone: {spec/timeZone: Europe/Atlantis}
  name-over-52-bytes: {metadata/name: $NAME-nightly-export-of-the-customer-database-to-s3-v2}
PersistentVolumeClaim:
  no-access-modes: {spec/accessModes: null}
  zero-size: {spec/resources/requests/storage: '0'}
  once-pod-with-another-mode: {spec/accessModes/1: ReadWriteOncePod}
PersistentVolume:
  local-without-affinity: {spec/csi: null, spec/local: {path: /data}}
  two-sources: {spec/hostPath: {path: /data}}
Ingress:
  no-path-type: {spec/rules/0/http/paths/0/pathType: null}
  relative-path: {spec/rules/0/http/paths/0/path: api}
  port-name-and-number: {spec/rules/0/http/paths/0/backend/service/port/name: http}
  address-as-host: {spec/rules/0/host: 192.0.2.1}
  wildcard-host: {spec/rules/0/host: '*.example.com'}
  inner-wildcard-host: {spec/rules/0/host: web.*.com}
  class-annotation-differs: {metadata/annotations: {kubernetes.io/ingress.class: private}}
NetworkPolicy:
  exception-outside-block: {spec/ingress/0/from/0/ipBlock/except: [198.51.100.0/25]}
  block-and-selector: {spec/ingress/0/from/0/podSelector: {}}
  end-port-below-port: {spec/ingress/0/ports/0/endPort: 70}
  host-bits-in-block: {spec/ingress/0/from/0/ipBlock/cidr: 192.0.2.1/24}
HorizontalPodAutoscaler:
  minimum-above-maximum: {spec/minReplicas: 5}
  minimum-zero: {spec/minReplicas: 0}
  target-without-api-version: {spec/scaleTargetRef/apiVersion: null}
PodDisruptionBudget:
  both-limits: {spec/maxUnavailable: 1}
  percentage: {spec/minAvailable: 50%}
Role:
  non-resource-url: {rules/0: {nonResourceURLs: [/healthz], verbs: [get]}}
  colon-in-name: {metadata/name: 'system:$NAME'}
RoleBinding:
  account-without-namespace: {subjects/0/namespace: null}
  account-with-api-group: {subjects/0/apiGroup: rbac.authorization.k8s.io}
ClusterRoleBinding:
  account-without-namespace: {subjects/0/namespace: null}
  reference-to-role: {roleRef/kind: Role}
PriorityClass:
  reserved-value: {value: 2000000000}
  reserved-prefix: {metadata/name: system-$NAME}
ValidatingWebhookConfiguration:
  plain-http: {webhooks/0/clientConfig: {url: 'http://webhook.example.com'}}
  malformed-condition: {webhooks/0/matchConditions: [{name: first, expression: object.}]}
CustomResourceDefinition:
  name-differs-from-plural: {spec/names/plural: things}
  field-without-type: {spec/versions/0/schema/openAPIV3Schema/properties/size: {minimum: 1}}
  default-of-wrong-type: {spec/versions/0/schema/openAPIV3Schema/properties/size/default: large}
  rule-does-not-compile: {spec/versions/0/schema/openAPIV3Schema/x-kubernetes-validations: [{rule: self.missing > 1}]}
  two-storage-versions: {spec/versions/1: {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}}
  too-large-for-client-side-apply: {spec/versions/0/schema/openAPIV3Schema/description: $300_KB}
Widget:
  upper-case-name: {metadata/name: Case-$ID}
  required-field-has-default: {spec/tier: null}
  rule-fails-against-default: {spec/size: 11}
  rule-holds: {spec/size: 11, spec/maxSize: 20}
  fractional-integer: {spec/size: 1.5}
  malformed-address: {spec/address: 192.0.2}
  malformed-time: {spec/expires: tomorrow}
  not-a-multiple: {spec/step: 7}
  string-port: {spec/port: http}
  boolean-port: {spec/port: true}
  unknown-field: {spec/colour: red}
  unknown-field-with-server-side-apply: {spec/colour: red, metadata/annotations: *serverSide}
  preserved-unknown-field: {spec/extra/colour: red, metadata/annotations: *serverSide}
  embedded-resource-without-kind: {spec/template: {metadata: {name: web}}}
  too-many-properties: {spec/limits: {a: 1, b: 2, c: 3}}
  duplicate-in-set: {spec/tags/1: public}
  duplicate-list-key: {spec/routes/1: {name: first}}
  both-alternatives: {spec/storage: {disk: first, bucket: second}}
  invalid-status-is-dropped: {status: {ready: maybe}}
Application:
  underscore-in-name: {metadata/name: case_$ID}
  long-label-value: {metadata/labels/team: $64_BYTES}
  no-destination: {spec/destination: null}
  quoted-boolean: {spec/syncPolicy/automated/prune: 'true'}
ApplicationSet:
  upper-case-name: {metadata/name: Case-$ID}
  unknown-sync-policy: {spec/syncPolicy/applicationsSync: create-delete-update}
AppProject:
  underscore-in-name: {metadata/name: case_$ID}
  role-without-name: {spec/roles: [{description: readers}]}
