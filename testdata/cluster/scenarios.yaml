# Two commits for each scenario. Argo CD decides the outcomes.
#
# "defaults", then "old", then "new" edit a scenario's manifests, which are keyed by DIRECTORY/TEMPLATE/NAME. Null removes one.
# $SCENARIO is the scenario's name, and $NAME is $SCENARIO-NAME. An Application deploys the directory with its own NAME,
# and the suite applies the directory "bootstrap". "undeployed" lists the directories that the new commit no longer deploys.

# These add to templates.yaml.
templates:
  Automated:
    apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: $NAME, namespace: argocd}
    spec:
      project: default
      source: {repoURL: $REPOSITORY, targetRevision: HEAD, path: $NAME}
      destination: &destination {server: 'https://kubernetes.default.svc', namespace: cases}
      syncPolicy: &policy {automated: {prune: true}, retry: {limit: 0}}
  Generator:
    apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: $NAME, namespace: argocd}
    spec:
      generators: [{list: {elements: [{name: first, source: first}, {name: second, source: second}]}}]
      template:
        metadata: {name: '$SCENARIO-{{name}}'}
        spec:
          project: default
          source: {repoURL: $REPOSITORY, targetRevision: HEAD, path: '$SCENARIO-{{source}}'}
          destination: *destination
          syncPolicy: *policy
  Gadget: {apiVersion: $SCENARIO-crd.example.com/v1, kind: Gadget, metadata: {name: $NAME, namespace: cases}, size: 1}

defaults:
  bootstrap/Automated/main: {}
  main/ConfigMap/settings: {}

scenarios:
  # Creates and updates
  create:
    new: {main/Deployment/web: {}, main/PersistentVolumeClaim/data: {}}
  update:
    old: {main/Deployment/web: {}}
    new: {main/Deployment/web: {spec/replicas: 3}, main/ConfigMap/settings: &edit {data/mode: slow}}
  rename:
    old: &claim {main/PersistentVolumeClaim/data: {}}
    new: {main/PersistentVolumeClaim/data: null, main/PersistentVolumeClaim/other: {}}
  equal-quantity:
    old: *claim
    new: {main/PersistentVolumeClaim/data: {spec/resources/requests/storage: 2048Mi}}
  claim-grows:
    old: *claim
    new: {main/PersistentVolumeClaim/data: {spec/resources/requests/storage: 4Gi}}
  manual-sync:
    old: {bootstrap/Automated/main: {spec/syncPolicy/automated: null}, main/PersistentVolumeClaim/data: {}}
    new: {main/ConfigMap/settings: *edit, main/PersistentVolumeClaim/data: null}
  respect-ignored:
    old:
      bootstrap/Automated/main:
        spec/ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]
        spec/syncPolicy/syncOptions: [RespectIgnoreDifferences=true]
      main/Deployment/web: {}
    new: {main/Deployment/web: {spec/replicas: 3}, main/ConfigMap/settings: *edit}

  # Rejections, Force and Replace
  invalid-create:
    new: {main/Service/web: {spec/ports: null}, main/ConfigMap/settings: *edit}
  immutable:
    old: *claim
    new: &changeClass {main/PersistentVolumeClaim/data: {spec/storageClassName: slow}}
  failed-wave-blocks-next:
    old: {main/PersistentVolume/disk: {}, main/ConfigMap/settings: {metadata/annotations: {argocd.argoproj.io/sync-wave: '1'}}}
    new: {main/PersistentVolume/disk: {spec/csi/volumeHandle: second}, main/ConfigMap/settings: *edit}
  force-immutable:
    old: &forcedClaim {main/PersistentVolumeClaim/data: {metadata/annotations: {argocd.argoproj.io/sync-options: Force=true}}}
    new: *changeClass
  force-mutable:
    old: *forcedClaim
    new: &label {main/PersistentVolumeClaim/data: {metadata/labels/team: web}}
  force-server-side:
    old: {main/PersistentVolumeClaim/data: {metadata/annotations: {argocd.argoproj.io/sync-options: 'Force=true,ServerSideApply=true'}}}
    new: *changeClass
  force-in-application:
    old: {bootstrap/Automated/main: {spec/syncPolicy/syncOptions: [Force=true]}, main/PersistentVolumeClaim/data: {}}
    new: *changeClass
  replace-mutable:
    old: {main/ConfigMap/settings: &replace {metadata/annotations: {argocd.argoproj.io/sync-options: Replace=true}}}
    new: &editSettings {main/ConfigMap/settings: *edit}
  replace-immutable:
    old: {main/StatefulSet/db: *replace}
    new: {main/StatefulSet/db: {spec/serviceName: other}}
  replace-job:
    old: {main/Job/migrate: *replace}
    new: {main/Job/migrate: {metadata/labels/team: web}}
  replace-force:
    old: &replacedClaim {main/PersistentVolumeClaim/data: &replaceForce {metadata/annotations: {argocd.argoproj.io/sync-options: 'Replace=true,Force=true'}}}
    new: *label
  replace-force-added:
    old: *claim
    new: *replacedClaim
  replace-force-removed:
    old: *replacedClaim
    new: {main/PersistentVolumeClaim/data: {metadata/annotations: null}}
  replace-force-removed-with-edit:
    old: *replacedClaim
    new: {main/PersistentVolumeClaim/data: {metadata/annotations: null, metadata/labels/team: web}}
  replace-force-sibling:
    old: *replacedClaim
    new: *editSettings
  replace-force-out-of-sync-only:
    old: {bootstrap/Automated/main: {spec/syncPolicy/syncOptions: [ApplyOutOfSyncOnly=true]}, main/PersistentVolumeClaim/data: *replaceForce}
    new: *editSettings
  replace-force-namespace:
    old: {main/Namespace/team: *replaceForce}
    new: {main/Namespace/team: {metadata/labels/team: other}}

  # Pruning
  prune:
    old: {main/PersistentVolumeClaim/data: {}, main/StatefulSet/db: {}, main/PersistentVolume/disk: {}, main/Service/web: {}}
    new: {main/PersistentVolumeClaim/data: null, main/StatefulSet/db: null, main/PersistentVolume/disk: null, main/Service/web: null}
  prune-disabled:
    old: &claimWithoutPruning {bootstrap/Automated/main: &noPruning {spec/syncPolicy/automated/prune: false}, main/PersistentVolumeClaim/data: {}}
    new: &removeClaim {main/PersistentVolumeClaim/data: null}
  prune-enabled-by-change:
    old: *claimWithoutPruning
    new: {bootstrap/Automated/main: {spec/syncPolicy/automated/prune: true}, main/PersistentVolumeClaim/data: null}
  automation-disabled:
    old: {bootstrap/Automated/main: {spec/syncPolicy/automated/enabled: false}, main/PersistentVolumeClaim/data: {}}
    new: *removeClaim
  prune-false:
    old: {main/PersistentVolumeClaim/data: &pruneFalse {metadata/annotations: {argocd.argoproj.io/sync-options: Prune=false}}}
    new: *removeClaim
  prune-false-in-application:
    old: {bootstrap/Automated/main: {spec/syncPolicy/syncOptions: [Prune=false]}, main/PersistentVolumeClaim/data: {}}
    new: *removeClaim
  prune-confirm:
    old: {main/PersistentVolumeClaim/data: &pruneConfirm {metadata/annotations: {argocd.argoproj.io/sync-options: Prune=confirm}}}
    new: *removeClaim
  prune-confirm-siblings:
    old: {main/PersistentVolumeClaim/data: *pruneConfirm, main/PersistentVolumeClaim/other: {}}
    new: {main/PersistentVolumeClaim/data: null, main/PersistentVolumeClaim/other: null, main/ConfigMap/settings: *edit}
  prune-despite-keep:
    old: {main/PersistentVolumeClaim/data: &keep {metadata/annotations: {helm.sh/resource-policy: keep}}}
    new: *removeClaim
  prune-despite-delete-false:
    old: {main/PersistentVolumeClaim/data: &deleteFalse {metadata/annotations: {argocd.argoproj.io/sync-options: Delete=false}}}
    new: *removeClaim
  ignore-extraneous:
    old: {main/PersistentVolumeClaim/data: {metadata/annotations: {argocd.argoproj.io/compare-options: IgnoreExtraneous}}}
    new: *removeClaim
  emptied:
    old: *claim
    new: &removeAll {main/PersistentVolumeClaim/data: null, main/ConfigMap/settings: null}
  emptied-with-allow-empty:
    old: {bootstrap/Automated/main: {spec/syncPolicy/automated/allowEmpty: true}, main/PersistentVolumeClaim/data: {}}
    new: *removeAll
  namespace-with-contents:
    old:
      main/Namespace/team: {}
      main/PersistentVolumeClaim/data: {metadata/namespace: $SCENARIO-team, metadata/annotations: {argocd.argoproj.io/sync-options: Prune=false}}
    new: {main/Namespace/team: null, main/PersistentVolumeClaim/data: null}
  crd:
    old: {main/CustomResourceDefinition/crd: {}, main/Gadget/first: {}}
    new: &removeCRD {main/CustomResourceDefinition/crd: null, main/Gadget/first: null}
  crd-with-namespace:
    old: {main/CustomResourceDefinition/crd: {metadata/namespace: cases}, main/Gadget/first: *pruneFalse}
    new: *removeCRD

  # Hooks
  hook-added:
    new: {main/ConfigMap/hook: &hook {metadata/annotations: {argocd.argoproj.io/hook: PreSync}}, main/ConfigMap/settings: *edit}
  hook-changed:
    old: &withHook {main/ConfigMap/hook: *hook}
    new: {main/ConfigMap/hook: *edit, main/ConfigMap/settings: *edit}
  hook-changed-alone:
    old: *withHook
    new: {main/ConfigMap/hook: *edit}
  hook-removed:
    old: *withHook
    new: {main/ConfigMap/hook: null, main/ConfigMap/settings: *edit}
  becomes-hook:
    old: {main/PersistentVolume/disk: {}}
    new: {main/PersistentVolume/disk: *hook, main/ConfigMap/settings: *edit}
  becomes-helm-hook:
    old: {main/PersistentVolume/disk: {}}
    new: {main/PersistentVolume/disk: {metadata/annotations: {helm.sh/hook: pre-upgrade}}, main/ConfigMap/settings: *edit}
  becomes-transient-hook:
    old: {main/PersistentVolume/disk: {}}
    new:
      main/PersistentVolume/disk: {metadata/annotations: {argocd.argoproj.io/hook: PreSync, argocd.argoproj.io/hook-delete-policy: HookSucceeded}}
      main/ConfigMap/settings: *edit
  becomes-skipped:
    old: {main/ConfigMap/other: {}}
    new: {main/ConfigMap/other: {data/mode: slow, metadata/annotations: {argocd.argoproj.io/hook: Skip}}, main/ConfigMap/settings: *edit}

  # Applications that are added and removed
  application-added:
    new: {bootstrap/Automated/other: {}, other/PersistentVolumeClaim/data: {}}
  removed-without-finalizer:
    old: *claim
    new: &removeMain {bootstrap/Automated/main: null}
    undeployed: [main]
  removed-with-finalizer:
    old:
      bootstrap/Automated/main: &finalizer {metadata/finalizers: [resources-finalizer.argocd.argoproj.io]}
      main/PersistentVolumeClaim/data: {}
      main/PersistentVolumeClaim/kept: *keep
      main/PersistentVolumeClaim/delete-false: *deleteFalse
      main/PersistentVolumeClaim/prune-false: *pruneFalse
      main/CustomResourceDefinition/crd: {}
    new: *removeMain
    undeployed: [main]
  removed-in-background:
    old: {bootstrap/Automated/main: {metadata/finalizers: [resources-finalizer.argocd.argoproj.io/background]}, main/PersistentVolumeClaim/data: {}}
    new: *removeMain
    undeployed: [main]
  removed-with-delete-confirm:
    old: {bootstrap/Automated/main: *finalizer, main/PersistentVolumeClaim/data: {metadata/annotations: {argocd.argoproj.io/sync-options: Delete=confirm}}}
    new: *removeMain
    undeployed: [main]
  child-removed:
    old: {main/Automated/child: *finalizer, child/PersistentVolumeClaim/data: {}}
    new: &removeChild {main/Automated/child: null}
    undeployed: [child]
  child-without-finalizer:
    old: {main/Automated/child: {}, child/PersistentVolumeClaim/data: {}}
    new: *removeChild
    undeployed: [child]
  parent-does-not-prune:
    old: {bootstrap/Automated/main: *noPruning, main/Automated/child: *finalizer, child/PersistentVolumeClaim/data: {}}
    new: *removeChild
    undeployed: [child]
  parent-removed:
    old: {bootstrap/Automated/main: *finalizer, main/Automated/child: *finalizer, child/PersistentVolumeClaim/data: {}}
    new: *removeMain
    undeployed: [main, child]

  # ApplicationSets
  element-removed:
    old: &generated {bootstrap/Generator/set: {}, first/ConfigMap/first: {}, second/PersistentVolumeClaim/data: {}}
    new: &removeElement {bootstrap/Generator/set: {spec/generators/0/list/elements/1: null}}
    undeployed: [second]
  element-added:
    old: *generated
    new: {bootstrap/Generator/set: {spec/generators/0/list/elements/2: {name: third, source: third}}, third/ConfigMap/third: {}}
  set-removed:
    old: *generated
    new: {bootstrap/Generator/set: null}
    undeployed: [first, second]
  set-preserves-resources:
    old: {bootstrap/Generator/set: {spec/syncPolicy/preserveResourcesOnDeletion: true}, first/ConfigMap/first: {}, second/PersistentVolumeClaim/data: {}}
    new: *removeElement
    undeployed: [second]
  set-create-update:
    old: {bootstrap/Generator/set: {spec/syncPolicy/applicationsSync: create-update}, first/ConfigMap/first: {}, second/PersistentVolumeClaim/data: {}}
    new: *removeElement
    undeployed: [second]
  set-create-only:
    old: {bootstrap/Generator/set: {spec/syncPolicy/applicationsSync: create-only}, first/ConfigMap/first: {}, second/ConfigMap/second: {}}
    new: &changeSource {bootstrap/Generator/set: {spec/generators/0/list/elements/1/source: third}, third/ConfigMap/second: *edit}
    undeployed: [second]
  set-ignores-source:
    old: {bootstrap/Generator/set: {spec/ignoreApplicationDifferences: [{jsonPointers: [/spec/source/path]}]}, first/ConfigMap/first: {}, second/ConfigMap/second: {}}
    new: *changeSource
    undeployed: [second]
