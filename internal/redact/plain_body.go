package redact

import (
	"encoding/json"
	"strings"
)

// AddPlainBody registers what looks like a secret in a JSON body that the user did not mark as one.
// Its other values stay readable, since an error is often about them.
func (r *Redactor) AddPlainBody(body []byte) {
	var document any
	if json.Unmarshal(body, &document) == nil {
		r.keep(unmarkedSecrets("", document))
	}
}

func unmarkedSecrets(name string, value any) (secrets []secret) {
	switch value := value.(type) {
	case string:
		isSetting := plainWords.MatchString(value) && !strings.Contains(strings.ToLower(name), "passw")
		if addressShape.MatchString(value) {
			return append(embeddedSecrets(value), addressSecrets(value)...)
		} else if !isSetting && (IsSecretVariable(name, value) || (looksRandom(value) && !aboutSecret.MatchString(name))) {
			secrets = append(secrets, passwordSecret(value))
		}
		return append(secrets, embeddedSecrets(value)...)
	case []any:
		for _, element := range value {
			secrets = append(secrets, unmarkedSecrets(name, element)...)
		}
	case map[string]any:
		for key, member := range value {
			if label, _ := value["name"].(string); key == "value" && IsSecretVariable(label, "") {
				key = label
			} else if IsSecretVariable(name, "") && !aboutSecret.MatchString(key) {
				key = name
			}
			secrets = append(secrets, unmarkedSecrets(key, member)...)
		}
	}
	return secrets
}
