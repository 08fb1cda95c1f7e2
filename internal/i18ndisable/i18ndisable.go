// Package i18ndisable stops kubectl's library, which Argo CD's types link,
// from loading translations of help texts that are never shown. That is a
// quarter of the renderer's start-up.
//
// Go initialises the packages that are ready in the order of their paths, so
// this one runs before those of k8s.io/kubectl that translate.
package i18ndisable

import "k8s.io/kubectl/pkg/util/i18n"

func init() {
	_ = i18n.SetLoadTranslationsFunc(func() error { return nil }) // It fails only if it comes too late to help.
}
