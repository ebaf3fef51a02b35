package redact

import (
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"terraform-provider-readiness/internal/usertext"
)

var (
	secretName = regexp.MustCompile(`(?i)pass|pwd|secret|token|key|credential|auth|session|cookie|connection|private|signature|` +
		`(^|[^a-z])(sig|sas|sid|pin|pw|otp|value)$`)
	// Such as keySource or secretName.
	describesSecret = regexp.MustCompile(`(?i)(name|type|source|version|mode|method|enabled|ur[il])$`)
	plainWord       = regexp.MustCompile(`^(\pL?\p{Ll}{1,14}|\p{Lu}{1,12})$`)
	plainWords      = regexp.MustCompile(`^(\pL?\p{Ll}{2,14})(\p{Lu}\p{Ll}{1,14})*$`)
	// URLs, resource ids, and host or class names share long pieces with harmless text.
	addressShape = regexp.MustCompile(`^(\w[\w:+.-]*://|/subscriptions/|arn:|([a-z][a-z0-9-]*\.){2,}[A-Za-z]+$)`)
	guid         = regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)
	namedValue   = regexp.MustCompile(`([\w.%\[\]-]+)=("[^"]*"|[^=;&,\s][^;&,\s]*)`)
)

func plainSecrets(texts []string) (secrets []secret) {
	for _, text := range texts {
		if text = strings.TrimSpace(text); addressShape.MatchString(text) {
			secrets = append(append(secrets, secret{text, whenWhole}), addressSecrets(text)...)
		} else if fields := keyFileSecrets(text); len(fields) > 0 {
			secrets = append(append(secrets, secret{text, whenWhole}), fields...)
		} else {
			secrets = append(secrets, secret{text, inPieces})
		}
	}
	return secrets
}

// keyFileSecrets leaves out the rest of a JSON key, such as the service account's email, which an error needs to show.
func keyFileSecrets(text string) []secret {
	if !strings.Contains(text, `"client_email"`) {
		return nil
	}
	return slices.DeleteFunc(documentSecrets("", usertext.Trim(text)), func(s secret) bool {
		return s.mode < asWord || strings.HasSuffix(s.text, ".gserviceaccount.com")
	})
}

// addressSecrets returns the parts of a URL that give access: its password, and a signature or the like.
func addressSecrets(text string) (secrets []secret) {
	if parsed, err := url.Parse(text); err == nil {
		if password, ok := parsed.User.Password(); ok {
			secrets = append(secrets, passwordSecret(password))
		}
		for segment := range strings.SplitSeq(parsed.Path, "/") {
			if looksRandom(segment) {
				secrets = append(secrets, secret{segment, inPieces})
			}
		}
	}
	for _, s := range pairSecrets(text) {
		if s.mode >= asWord {
			secrets = append(secrets, s)
		}
	}
	return secrets
}

// passwordSecret keeps a password that is an ordinary word from being masked inside other words.
func passwordSecret(text string) secret {
	if plainWord.MatchString(text) && len(text) <= shortestPiece {
		return secret{text, asWord}
	}
	return secret{text, inPieces}
}

func credentialSecrets(value string) []secret {
	value = strings.TrimSpace(value)
	scheme, credential, _ := strings.Cut(value, " ")
	credential = strings.TrimSpace(credential)
	if strings.EqualFold(scheme, "Bearer") {
		// Most requests come this way, so it is kept cheap.
		return []secret{{credential, inPieces}}
	}
	parts := pairSecrets(value)
	if credential == "" && len(parts) == 0 {
		return plainSecrets([]string{value})
	}
	secrets := append([]secret{{value, whenWhole}}, parts...)
	if len(parts) == 0 {
		secrets = append(secrets, passwordSecret(credential))
	}
	if decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(credential, "=")); err == nil &&
		strings.EqualFold(scheme, "Basic") {
		user, password, _ := strings.Cut(string(decoded), ":")
		secrets = append(secrets, passwordSecret(password))
		if password == "" || looksRandom(user) { // Some services take a token as the user.
			secrets = append(secrets, passwordSecret(user))
		}
	}
	return secrets
}

// pairSecrets reads name=value pairs, as in cookies, queries and connection strings.
func pairSecrets(text string) (secrets []secret) {
	for _, match := range namedValue.FindAllStringSubmatch(text, -1) {
		secrets = append(secrets, valueSecret(match[1], strings.Trim(match[2], `"`)))
	}
	return secrets
}

func bodySecrets(body string) []secret {
	body = usertext.Trim(body)
	fields := documentSecrets("", body)
	if fields == nil {
		form, _ := url.ParseQuery(body) // It returns the fields that it could read.
		for name, values := range form {
			for _, value := range values {
				if strings.Trim(value, "=") != "" {
					fields = append(fields, fieldSecrets(name, value)...)
				}
			}
		}
		fields = append(fields, pairSecrets(body)...)
	}
	if fields == nil {
		return plainSecrets([]string{body})
	}
	// Match only the whole text: its pieces include names and ordinary values that an error needs to show.
	return append(fields, secret{body, whenWhole})
}

// documentSecrets returns the values of a JSON or XML text, and nil for any other.
func documentSecrets(name, text string) []secret {
	if strings.HasPrefix(text, "<") {
		return xmlSecrets(text)
	}
	if text == "" || !strings.ContainsAny(text[:1], `{["`) {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var secrets []secret
	for {
		var document any
		if decoder.Decode(&document) != nil {
			return secrets
		}
		secrets = append(secrets, jsonSecrets(name, document)...)
	}
}

func jsonSecrets(name string, value any) (secrets []secret) {
	switch value := value.(type) {
	case string:
		return fieldSecrets(name, value)
	case json.Number:
		if namesSecret(name) {
			return []secret{{value.String(), asWord}}
		}
	case []any:
		for _, element := range value {
			secrets = append(secrets, jsonSecrets(name, element)...)
		}
	case map[string]any:
		for key, member := range value {
			if namesSecret(name) && !describesSecret.MatchString(key) {
				key = name // All that is under "secrets" is one.
			}
			secrets = append(secrets, jsonSecrets(key, member)...)
		}
	}
	return secrets
}

func xmlSecrets(text string) (secrets []secret) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict = false
	// HCL text is UTF-8, whatever it declares.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	name := ""
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return secrets
		}
		switch token := token.(type) {
		case xml.StartElement:
			name = token.Name.Local
			for _, attribute := range token.Attr {
				secrets = append(secrets, fieldSecrets(attribute.Name.Local, attribute.Value)...)
			}
		case xml.CharData:
			secrets = append(secrets, fieldSecrets(name, string(token))...)
		}
	}
}

// fieldSecrets returns a body's value and what it holds, such as the password in a connection string.
func fieldSecrets(name, value string) []secret {
	value = strings.TrimSpace(value)
	return slices.Concat([]secret{valueSecret(name, value)}, documentSecrets(name, value), addressSecrets(value))
}

// valueSecret weighs the harm of showing a value against that of losing it from an error.
func valueSecret(name, value string) secret {
	switch {
	case addressShape.MatchString(value):
		return secret{value, asWritten}
	case namesSecret(name), looksRandom(value):
		return passwordSecret(value)
	case plainWord.MatchString(value), plainWords.MatchString(value) && len(value) <= shortestPiece:
		return secret{value, whenQuoted}
	default:
		return secret{value, asWritten}
	}
}

func namesSecret(name string) bool {
	return secretName.MatchString(name) && !describesSecret.MatchString(name)
}

// looksRandom says whether the text switches between digits, capitals and small letters more often than names do.
func looksRandom(text string) bool {
	if len(text) < shortestPiece || strings.Contains(text, " ") || guid.MatchString(text) {
		return false
	}
	switches, previous := 0, ' '
	for _, c := range text {
		if (unicode.IsDigit(c) && unicode.IsLetter(previous)) || (unicode.IsLetter(c) && unicode.IsDigit(previous)) ||
			(unicode.IsUpper(c) && unicode.IsLower(previous)) {
			switches++
		}
		previous = c
	}
	return switches*4 >= len(text) || switches >= 12
}
