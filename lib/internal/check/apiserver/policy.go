package apiserver

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/generic"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/cel/environment"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/kubectl-drydock/drydock/lib/internal/manifest"
)

// The kinds that configure admission.
var (
	PolicyKind  = schema.GroupKind{Group: admissionv1.GroupName, Kind: "ValidatingAdmissionPolicy"}
	BindingKind = schema.GroupKind{Group: admissionv1.GroupName, Kind: "ValidatingAdmissionPolicyBinding"}
)

// Policy is a ValidatingAdmissionPolicy and one binding whose action is Deny.
type Policy struct {
	definition   *admissionv1.ValidatingAdmissionPolicy
	binding      *admissionv1.ValidatingAdmissionPolicyBinding
	getValidator func() validating.Validator
	// readsNamespace is set if the result depends on more than the name of the namespace.
	readsNamespace bool
}

// ParsePolicies joins definitions with their bindings. It omits what is invalid, contains a mask, or depends on the requesting user.
func ParsePolicies(definitions, bindings []manifest.Manifest) (policies []Policy) {
	for _, m := range definitions {
		definition, isValid := decodeValid[*admissionv1.ValidatingAdmissionPolicy](m)
		if !isValid || bytes.Contains(m.JSON, []byte("userInfo")) || bytes.Contains(m.JSON, []byte("authorizer")) {
			continue
		}
		getValidator := sync.OnceValue(func() validating.Validator { return compilePolicy(definition) })
		readsNamespace := bytes.Contains(m.JSON, []byte("namespaceObject")) || selectsNamespaceLabels(definition.Spec.MatchConstraints)
		for _, m := range bindings {
			if manifest.ParseFields(manifest.ParseFields(m.JSON).Get("spec")).GetString("policyName") != definition.Name {
				continue
			}
			if binding, isValid := decodeValid[*admissionv1.ValidatingAdmissionPolicyBinding](m); isValid && slices.Contains(binding.Spec.ValidationActions, admissionv1.Deny) {
				policies = append(policies, Policy{definition, binding, getValidator, readsNamespace || selectsNamespaceLabels(binding.Spec.MatchResources)})
			}
		}
	}
	return policies
}

// decodeValid returns the defaulted form of the built-in object m, and false if it is invalid or has an opaque value.
func decodeValid[T runtime.Object](m manifest.Manifest) (decoded T, isValid bool) {
	kind := LookupBuiltin(schema.FromAPIVersionAndKind(m.APIVersion, m.Kind))
	if kind == nil {
		return decoded, false
	}
	decoded, isValid = kind.prepareForAdmission(m).(T)
	return decoded, isValid
}

// prepareForAdmission returns m as validating admission receives it, or nil if it is invalid or has an opaque value.
func (k *Kind) prepareForAdmission(m manifest.Manifest) runtime.Object {
	object, _, err := k.decode(m.JSON)
	if err != nil || isOpaque(string(m.JSON)) || len(k.filterErrors(k.create(object), nil)) > 0 {
		return nil
	}
	if k.scheme != nil {
		if object, err = k.scheme.ConvertToVersion(object, k.gvk.GroupVersion()); err != nil {
			return nil
		}
	}
	return object
}

func selectsNamespaceLabels(match *admissionv1.MatchResources) bool {
	if match == nil {
		return false
	}
	selector, err := metav1.LabelSelectorAsSelector(match.NamespaceSelector)
	if err != nil {
		return true
	}
	requirements, _ := selector.Requirements()
	return slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return r.Key() != corev1.LabelMetadataName })
}

// compilePolicy assembles the validator from exported parts, since the admission plugin's own function is unexported.
func compilePolicy(definition *admissionv1.ValidatingAdmissionPolicy) validating.Validator {
	spec := definition.Spec
	compiler, err := cel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		return validating.NewValidator(nil, nil, nil, nil, spec.FailurePolicy, err)
	}
	declarations := cel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil}
	compile := func(expressions []cel.ExpressionAccessor) cel.ConditionEvaluator {
		return compiler.CompileCondition(expressions, declarations, environment.StoredExpressions)
	}
	for _, variable := range spec.Variables {
		compiler.CompileAndStoreVariable(&validating.Variable{Name: variable.Name, Expression: variable.Expression}, declarations, environment.StoredExpressions)
	}
	var conditions, validations []cel.ExpressionAccessor
	for _, condition := range spec.MatchConditions {
		conditions = append(conditions, new(matchconditions.MatchCondition(condition)))
	}
	messages := make([]cel.ExpressionAccessor, len(spec.Validations))
	for i, validation := range spec.Validations {
		validations = append(validations, &validating.ValidationCondition{Expression: validation.Expression, Message: validation.Message})
		if validation.MessageExpression != "" {
			messages[i] = &validating.MessageExpressionCondition{MessageExpression: validation.MessageExpression}
		}
	}
	matcher := matchconditions.NewMatcher(compile(conditions), spec.FailurePolicy, "policy", "validate", definition.Name)
	return validating.NewValidator(compile(validations), matcher, compile(nil), compile(messages), spec.FailurePolicy, nil)
}

// Cluster is the state that admission reads.
type Cluster interface {
	// FindNamespace returns nil if the labels of the namespace are unknown.
	FindNamespace(name string) *corev1.Namespace
	// ListObjects returns the known objects of kind.
	ListObjects(kind schema.GroupKind) []manifest.Manifest
}

// EvaluatePolicies returns the messages with which policies deny m. live is the current version of m, or nil for a create.
func (k *Kind) EvaluatePolicies(ctx context.Context, policies []Policy, cluster Cluster, m manifest.Manifest, live *manifest.Manifest) (denials []string) {
	object := k.prepareForAdmission(m)
	if object == nil || k.gvk.Group == admissionv1.GroupName {
		return nil
	}
	var oldObject runtime.Object
	operation, options := admission.Create, runtime.Object(&metav1.CreateOptions{})
	if live != nil {
		if oldObject = k.prepareForAdmission(*live); oldObject == nil {
			return nil
		}
		operation, options = admission.Update, &metav1.UpdateOptions{}
	}
	metadata := getMetadata(object)
	attributes := admission.NewAttributesRecord(object, oldObject, k.gvk, metadata.GetNamespace(), metadata.GetName(), k.getResource(), "", operation, options, false, &user.DefaultInfo{})
	interfaces := admission.NewObjectInterfacesFromScheme(legacyscheme.Scheme)
	versioned, err := admission.NewVersionedAttributes(attributes, k.gvk, interfaces)
	if err != nil {
		return nil
	}
	for _, p := range policies {
		var namespace *corev1.Namespace
		namespaces := cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil)
		if name := metadata.GetNamespace(); name != "" {
			if namespace = NewNamespace(name, nil, nil); p.readsNamespace {
				namespace = cluster.FindNamespace(name)
			}
			if namespace == nil || namespaces.Add(namespace) != nil {
				continue
			}
		}
		matcher := generic.NewPolicyMatcher(matching.NewMatcher(corelisters.NewNamespaceLister(namespaces), nil))
		// A matcher that returns an error reports no match.
		matchesDefinition, _, _, _ := matcher.DefinitionMatches(attributes, interfaces, validating.NewValidatingAdmissionPolicyAccessor(p.definition))
		matchesBinding, _ := matcher.BindingMatches(attributes, interfaces, validating.NewValidatingAdmissionPolicyBindingAccessor(p.binding))
		if !matchesDefinition || !matchesBinding {
			continue
		}
		for _, parameters := range p.listParameters(cluster, metadata.GetNamespace()) {
			for _, decision := range p.getValidator().Validate(ctx, k.getResource(), versioned, parameters, namespace, celconfig.RuntimeCELCostBudget, nil).Decisions {
				// An evaluation error may result from a field that only a mutating admission plugin sets.
				if decision.Action == validating.ActionDeny && (decision.Evaluation == validating.EvalDeny || k.gvk.Kind != "Pod") {
					denials = append(denials, fmt.Sprintf("the ValidatingAdmissionPolicy %s denies it: %s", p.definition.Name, decision.Message))
				}
			}
		}
	}
	return denials
}

// NewNamespace returns a Namespace with the label that the API server adds.
func NewNamespace(name string, namespaceLabels, annotations map[string]string) *corev1.Namespace {
	return &corev1.Namespace{Name: name, Annotations: annotations, Labels: labels.Merge(namespaceLabels, labels.Set{corev1.LabelMetadataName: name})}
}

// listParameters returns the known parameter objects for a request in namespace, or one nil element if p has no parameters.
func (p Policy) listParameters(cluster Cluster, namespace string) (parameters []runtime.Object) {
	kind, reference := p.definition.Spec.ParamKind, p.binding.Spec.ParamRef
	if kind == nil || reference == nil {
		return []runtime.Object{nil}
	}
	selector, err := metav1.LabelSelectorAsSelector(reference.Selector)
	if err != nil {
		return nil
	}
	if reference.Namespace != "" {
		namespace = reference.Namespace
	}
	for _, m := range cluster.ListObjects(schema.FromAPIVersionAndKind(kind.APIVersion, kind.Kind).GroupKind()) {
		isSelected := reference.Name != "" && m.Name == reference.Name || selector.Matches(labels.Set(m.Labels()))
		object := &unstructured.Unstructured{}
		if isSelected && (m.Namespace == "" || m.Namespace == namespace) && !isOpaque(string(m.JSON)) && object.UnmarshalJSON(m.JSON) == nil {
			parameters = append(parameters, object)
		}
	}
	return parameters
}
