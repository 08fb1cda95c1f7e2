package fleet

// CodeReferenceBroken is the finding about a reference between resources that a change breaks.
var CodeReferenceBroken = registerCode("reference.broken", Error,
	"A change removes a ConfigMap, Secret, key, claim, ServiceAccount, Service or scale target that another resource still needs, or leaves a Service without pods.",
	"Keep the object, or update the resource that refers to it in the same change.")
