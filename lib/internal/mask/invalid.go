package mask

import (
	"encoding/json"
	"strings"
)

// Defect is a reason that the API server may reject a Secret's value. It replaces the first digits of the value's mask.
type Defect string

// The values of Defect. The empty one means none.
const (
	// Undecodable is a value that is not a string or, under data, not base64.
	Undecodable Defect = "00000000"
	// InvalidForType is a Docker configuration that is not a JSON object, or an empty SSH key.
	InvalidForType         Defect = "00000001"
	ExceedsSecretLimit     Defect = "00000002"
	ExceedsAnnotationLimit Defect = "00000003"
)

// GetDefect returns the Defect that mask records.
func GetDefect(mask string) Defect {
	if digits, hasPrefix := strings.CutPrefix(mask, Prefix); hasPrefix {
		for _, defect := range []Defect{Undecodable, InvalidForType, ExceedsSecretLimit, ExceedsAnnotationLimit} {
			if strings.HasPrefix(digits, string(defect)) {
				return defect
			}
		}
	}
	return ""
}

// IsInvalidValue reports whether mask represents an [Undecodable] value.
func IsInvalidValue(mask string) bool { return GetDefect(mask) == Undecodable }

func recordDefect(mask string, defect Defect) string {
	return Prefix + string(defect) + mask[len(Prefix)+len(defect):]
}

// findDefect returns the Defect of the decoded value at key in a Secret of secretType.
func findDefect(secretType, key, plaintext string) Defect {
	const secretLimitBytes, annotationLimitBytes = 1 << 20, 256 << 10
	isDockerConfig := secretType == "kubernetes.io/dockerconfigjson" && key == ".dockerconfigjson" || secretType == "kubernetes.io/dockercfg" && key == ".dockercfg"
	switch {
	case strings.Contains(plaintext, Prefix):
		return "" // It is ciphertext or a placeholder.
	case len(plaintext) > secretLimitBytes:
		return ExceedsSecretLimit
	case isDockerConfig && json.Unmarshal([]byte(plaintext), new(map[string]any)) != nil,
		secretType == "kubernetes.io/ssh-auth" && key == "ssh-privatekey" && plaintext == "":
		return InvalidForType
	case len(plaintext) > annotationLimitBytes:
		return ExceedsAnnotationLimit
	}
	return ""
}
