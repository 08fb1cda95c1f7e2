package discover

import (
	"github.com/kubectl-drydock/drydock/lib/fleet"
	"github.com/kubectl-drydock/drydock/lib/internal/argocd/settings"
	"github.com/kubectl-drydock/drydock/lib/internal/input"
)

// recordConsumers sets the Consumers of objects. It uses the plans of apps, so the result does not depend on which Applications were
// rendered.
func (s *Repository) recordConsumers(objects []settings.Object, apps []*Application) {
	inFile := map[string][]*settings.Object{}
	for i := range objects {
		if object := &objects[i]; !object.Rendered {
			inFile[object.File] = append(inFile[object.File], object)
		}
	}
	if len(inFile) == 0 {
		return
	}
	inputs := map[fleet.Destination][]*input.ReadSet{}
	for _, app := range apps {
		cluster := app.GetDestination()
		cluster.Namespace = ""
		inputs[cluster] = append(inputs[cluster], app.Inputs)
	}
	for cluster, lists := range inputs {
		for read := range input.IterateReads(lists...) {
			if read.From != s.Tree.Snapshot {
				continue
			}
			for _, object := range inFile[read.Name] {
				object.Consumers = append(object.Consumers, cluster)
			}
		}
	}
}
