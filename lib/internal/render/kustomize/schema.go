package kustomize

import (
	"sync"

	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// sharedSchema guards the OpenAPI schema, which Kustomize keeps once for the whole process.
var sharedSchema struct {
	sync.RWMutex
	loaded bool
}

// acquireSchema locks Kustomize's global OpenAPI schema for a build, and returns the unlock function. A build with a custom schema
// takes the write lock, and resets the schema before and after. Other builds share the default schema, which is loaded before the
// first build with patches because Kustomize's lazy loading races with concurrent readers.
func acquireSchema(hasCustomSchema, hasPatches bool) (release func()) {
	if hasCustomSchema {
		sharedSchema.Lock()
		openapi.ResetOpenAPI()
		sharedSchema.loaded = false
		return func() {
			openapi.ResetOpenAPI()
			sharedSchema.Unlock()
		}
	}
	for {
		sharedSchema.RLock()
		if sharedSchema.loaded || !hasPatches {
			return sharedSchema.RUnlock
		}
		sharedSchema.RUnlock()
		sharedSchema.Lock()
		if !sharedSchema.loaded {
			openapi.Schema()
			sharedSchema.loaded = true
		}
		sharedSchema.Unlock()
	}
}
