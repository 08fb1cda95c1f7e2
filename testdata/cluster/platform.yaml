# What the creates and updates depend on. It is stored in the server, and an Application deploys it.
- {apiVersion: v1, kind: Namespace, metadata: {name: cases}}
- {apiVersion: v1, kind: Namespace, metadata: {name: policed, labels: {policed: 'true'}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: baseline, labels: {pod-security.kubernetes.io/enforce: baseline}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: restricted, labels: {pod-security.kubernetes.io/enforce: restricted}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: warned, labels: {pod-security.kubernetes.io/warn: restricted}}}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.com}
  spec:
    group: example.com
    scope: Namespaced
    names: {kind: Widget, plural: widgets}
    versions:
      - name: v1
        served: true
        storage: true
        subresources: {status: {}}
        schema:
          openAPIV3Schema:
            type: object
            required: [spec]
            properties:
              status: {type: object, properties: {ready: {type: boolean}}}
              spec:
                type: object
                required: [size, tier]
                x-kubernetes-validations:
                  - {rule: self.size <= self.maxSize}
                  - {rule: '!has(oldSelf.owner) || has(self.owner)', message: owner cannot be removed}
                properties:
                  size: {type: integer, minimum: 1}
                  maxSize: {type: integer, default: 10}
                  tier: {type: string, enum: [gold, silver], default: silver}
                  owner: {type: string, pattern: '^[a-z]+$', maxLength: 12}
                  address: {type: string, format: ipv4}
                  expires: {type: string, format: date-time}
                  step: {type: integer, multipleOf: 5}
                  port: {x-kubernetes-int-or-string: true}
                  extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                  template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                  limits: {type: object, maxProperties: 2, additionalProperties: {type: integer}}
                  tags: {type: array, maxItems: 3, x-kubernetes-list-type: set, items: {type: string}}
                  storage:
                    type: object
                    properties: {disk: {type: string}, bucket: {type: string}}
                    oneOf: [{required: [disk]}, {required: [bucket]}]
                  region: {type: string, maxLength: 20, default: east, x-kubernetes-validations: [{rule: self == oldSelf}]}
                  revision: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}
                  routes:
                    type: array
                    maxItems: 10
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [name]
                    items:
                      type: object
                      required: [name]
                      properties:
                        name: {type: string, maxLength: 20}
                        weight: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}
# The suite waits for the last policy, so the server has loaded the others by then.
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: {name: replica-limit}
  spec:
    matchConstraints:
      resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}]
    matchConditions: [{name: not-exempt, expression: "!has(object.metadata.labels) || !('exempt' in object.metadata.labels)"}]
    variables: [{name: replicas, expression: object.spec.replicas}]
    validations:
      - expression: variables.replicas <= 5
      - expression: oldObject == null || variables.replicas >= oldObject.spec.replicas
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: {name: replica-limit}
  spec: {policyName: replica-limit, validationActions: [Deny], matchResources: &policed {namespaceSelector: {matchLabels: {policed: 'true'}}}}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: {name: replica-warning}
  spec: {policyName: replica-limit, validationActions: [Warn], matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: warned}}}}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: {name: team-label}
  spec:
    matchConstraints:
      resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
    validations: [{expression: "has(object.metadata.labels) && 'team' in object.metadata.labels"}]
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: {name: team-label}
  spec: {policyName: team-label, validationActions: [Deny], matchResources: *policed}
