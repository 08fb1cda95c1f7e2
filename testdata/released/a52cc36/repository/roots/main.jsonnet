(import 'application.libsonnet')('jsonnet-' + std.extVar('cluster'))
