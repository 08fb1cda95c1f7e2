// Package helm renders a chart as Argo CD's call of "helm template" does, with
// the libraries of Helm 3 or Helm 4.
//
// [Plan] and [PlanRelease] gather a chart, its dependencies and its values
// into a [TemplateJob]. An [Engine] runs jobs: the chosen Helm loads the chart and
// computes its values, and Helm 4's template engine executes it for both.
package helm
