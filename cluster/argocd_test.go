//go:build cluster

package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	applicationsPath     = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"
	applicationSetsPath  = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applicationsets"
	refreshAnnotation    = "argocd.argoproj.io/refresh"
	setRefreshAnnotation = "argocd.argoproj.io/application-set-refresh"
	approvalAnnotation   = "argocd.argoproj.io/deletion-approved"
)

// argoCD is an Argo CD that manages the API server in which it is installed.
type argoCD struct {
	*apiServer
	// isDeletionApproved is set once no Application may wait for a confirmation.
	isDeletionApproved bool
	// refreshedStates maps an Application's UID to its spec and operation state at its last refresh for the current commit.
	refreshedStates map[string]string
}

type objectMetadata struct {
	Name, UID, DeletionTimestamp string
	Annotations                  map[string]string
}

type resourceStatus struct {
	resourceID
	Status                       string
	RequiresDeletionConfirmation bool
}

type application struct {
	Metadata objectMetadata
	Spec     struct {
		Source, Destination json.RawMessage
		SyncPolicy          struct {
			Automated   *struct{ Enabled, Prune *bool }
			SyncOptions []string
		}
	}
	Operation *struct{}
	Status    struct {
		Resources      []resourceStatus
		OperationState struct {
			Phase, Message, StartedAt string
			SyncResult                struct{ Resources []resourceStatus }
		}
	}
}

func (a application) isManual() bool {
	automated := a.Spec.SyncPolicy.Automated
	return automated == nil || automated.Enabled != nil && !*automated.Enabled
}

func (a application) hasUnsyncedResource() bool {
	return slices.ContainsFunc(a.Status.Resources, func(r resourceStatus) bool { return r.Status != "Synced" })
}

func (a application) requiresConfirmation() bool {
	return slices.ContainsFunc(a.Status.Resources, func(r resourceStatus) bool { return r.RequiresDeletionConfirmation })
}

func (a application) isAwaitingConfirmation() bool {
	return a.Metadata.DeletionTimestamp != "" && a.requiresConfirmation() || strings.Contains(a.Status.OperationState.Message, "pruning confirmation")
}

func startArgoCD(t *testing.T) *argoCD {
	t.Helper()
	s := startAPIServer(t)
	// Status updates of Applications dominate the server's load, and no scenario depends on their large schema.
	_, err := s.sendRequest(http.MethodPatch, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/applications.argoproj.io", "application/json-patch+json",
		[]byte(`[{"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema", "value": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}]`))
	requireNoError(t, err)
	// Deletions cascade through owner references, foreground finalizers and namespaces.
	s.startServer(t, "kube-controller-manager", "--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0",
		"--controllers=garbage-collector-controller,namespace-controller", "--kube-api-qps=200")
	// The repo-server runs this script to verify each commit, and the commits are unsigned.
	writeFile(t, filepath.Join(s.directory, "git-verify-wrapper.sh"), []byte("#!/bin/sh\n"), 0o755)
	s.environment = append(s.environment, "ARGOCD_FAKE_IN_CLUSTER=true", "ARGOCD_GPG_ENABLED=false", "ARGOCD_ENABLE_K8S_EVENT=none",
		"ARGOCD_PLUGINSOCKFILEPATH="+s.directory, "ARGOCD_ASK_PASS_SOCK=askpass.sock")
	ports := allocatePorts(t, 2)
	redis, repoServer := "127.0.0.1:"+ports[0], "127.0.0.1:"+ports[1]
	s.startServer(t, "redis-server", "--port", ports[0], "--bind", "127.0.0.1", "--save", "")
	s.startServer(t, "argocd", "argocd-repo-server", "--loglevel=warn", "--redis="+redis,
		"--address=127.0.0.1", "--port="+ports[1], "--metrics-address=127.0.0.1", "--metrics-port=0")
	s.waitForListener(t, redis)
	s.waitForListener(t, repoServer)
	s.startServer(t, "argocd", "argocd-application-controller", "--loglevel=warn", "--redis="+redis,
		"--repo-server="+repoServer, "--metrics-port=0", "--app-resync=0")
	s.startServer(t, "argocd", "argocd-applicationset-controller", "--loglevel=warn", "--argocd-repo-server="+repoServer,
		"--metrics-addr=0", "--probe-addr=0", "--webhook-addr=127.0.0.1:0")
	return &argoCD{apiServer: s}
}

func (a *argoCD) listApplications(t *testing.T) []application {
	t.Helper()
	return getJSON[struct{ Items []application }](t, a.apiServer, applicationsPath).Items
}

func (a *argoCD) listApplicationSets(t *testing.T) (result []objectMetadata) {
	t.Helper()
	for _, item := range getJSON[struct {
		Items []struct{ Metadata objectMetadata }
	}](t, a.apiServer, applicationSetsPath).Items {
		result = append(result, item.Metadata)
	}
	return result
}

func isNotFound(err error) bool {
	status, isResponse := errors.AsType[*statusError](err)
	return isResponse && status.Code == http.StatusNotFound
}

// patchIfPresent sends a merge patch for an object that a controller may have deleted.
func (a *argoCD) patchIfPresent(t *testing.T, objectPath, patch string) {
	t.Helper()
	if err := a.sendMergePatch(objectPath, patch); !isNotFound(err) {
		requireNoError(t, err)
	}
}

func (a *argoCD) setAnnotation(t *testing.T, objectPath, key, value string) {
	t.Helper()
	a.patchIfPresent(t, objectPath, fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, key, value))
}

func (a *argoCD) waitUntilIdle(t *testing.T) {
	t.Helper()
	a.waitUntil(t, func() error { return a.checkIdle(t) })
}

// checkIdle returns an error that lists the refreshes, syncs and deletions in progress.
func (a *argoCD) checkIdle(t *testing.T) error {
	t.Helper()
	var busy []error
	for _, set := range a.listApplicationSets(t) {
		if set.Annotations[setRefreshAnnotation] != "" || set.DeletionTimestamp != "" {
			busy = append(busy, fmt.Errorf("the ApplicationSet %+v is busy", set))
		}
	}
	for _, app := range a.listApplications(t) {
		isDeleted, state := app.Metadata.DeletionTimestamp != "", app.Status.OperationState
		isRefreshing := !isDeleted && app.Metadata.Annotations[refreshAnnotation] != ""
		isBlocked := !a.isDeletionApproved && app.isAwaitingConfirmation()
		if isRefreshing || !isBlocked && (isDeleted || app.Operation != nil || state.Phase == "Running") {
			busy = append(busy, fmt.Errorf("%s is busy: refreshing %t, deleted %t, operation %s: %s", app.Metadata.Name, isRefreshing, isDeleted, state.Phase, state.Message))
		}
	}
	return errors.Join(busy...)
}

// reconcile refreshes each Application until it has not changed since its last refresh. A controller removes
// the refresh annotation only after it has decided whether to sync, so no timer is involved.
func (a *argoCD) reconcile(t *testing.T) {
	t.Helper()
	a.waitUntil(t, func() error {
		for _, set := range a.listApplicationSets(t) {
			a.setAnnotation(t, applicationSetsPath+"/"+set.Name, setRefreshAnnotation, "true")
		}
		a.waitUntilIdle(t)
		var refreshed []error
		for _, app := range a.listApplications(t) {
			spec, err := json.Marshal(app.Spec)
			requireNoError(t, err)
			if state := fmt.Sprint(string(spec), app.Status.OperationState); a.refreshedStates[app.Metadata.UID] != state {
				a.refreshedStates[app.Metadata.UID] = state
				a.setAnnotation(t, applicationsPath+"/"+app.Metadata.Name, refreshAnnotation, "normal")
				refreshed = append(refreshed, fmt.Errorf("%s changed since its last refresh", app.Metadata.Name))
			}
		}
		return errors.Join(refreshed...)
	})
}

// syncApplications runs a manual sync of each selected Application, with the options that Argo CD's API would add.
func (a *argoCD) syncApplications(t *testing.T, prune bool, isSelected func(application) bool) {
	t.Helper()
	for _, app := range a.listApplications(t) {
		if !isSelected(app) {
			continue
		}
		options, err := json.Marshal(app.Spec.SyncPolicy.SyncOptions)
		requireNoError(t, err)
		patch := fmt.Sprintf(`{"operation": {"sync": {"prune": %t, "syncOptions": %s, "syncStrategy": {"hook": {}}}}}`, prune, options)
		a.patchIfPresent(t, applicationsPath+"/"+app.Metadata.Name, patch)
	}
	a.reconcile(t)
}

// deployHead runs the automated syncs, and a sync without pruning of every other Application.
func (a *argoCD) deployHead(t *testing.T) {
	t.Helper()
	a.refreshedStates = map[string]string{}
	a.reconcile(t)
	a.syncApplications(t, false, application.isManual)
}

// completePendingWork does what an operator can: it confirms every deletion, and syncs with pruning.
func (a *argoCD) completePendingWork(t *testing.T) {
	t.Helper()
	for _, app := range a.listApplications(t) {
		if app.requiresConfirmation() {
			// An approval counts for operations that start before its time.
			a.setAnnotation(t, applicationsPath+"/"+app.Metadata.Name, approvalAnnotation, time.Now().Add(time.Hour).Format(time.RFC3339))
		}
	}
	a.isDeletionApproved = true
	a.reconcile(t)
	a.syncApplications(t, true, application.hasUnsyncedResource)
}
