// Package cluster compares the plugins' predictions with a real Kubernetes API server and a real Argo CD.
// The servers supply every expected value. The tests are behind the build tag "cluster", and need Linux:
//
//	make test-cluster
//
// The cases are in testdata/cluster, and each file describes its format. Environment variables:
//
//	DRYDOCK_BIN       the directory of the plugins
//	DRYDOCK_SERVERS   the directory of etcd, kube-apiserver, kube-controller-manager, kubectl, redis-server and argocd
//	DRYDOCK_SEED      the seed of the mutations; the default is 1
package cluster
