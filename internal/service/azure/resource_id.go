package azure

import (
	"errors"
	"net/url"
	"strings"
	"unicode"
)

// ResourceID is an ARM id, held as unescaped segments.
type ResourceID []string

// ParseResourceID reads an id with or without its leading slash, and with spaces escaped or not.
func ParseResourceID(text string) (ResourceID, error) {
	text = strings.TrimSpace(text)
	if strings.Contains(text, "://") || strings.Contains(strings.ToLower(text), "?api-version=") {
		return nil, errors.New("it is a URL or has a query. Give only the id, such as " +
			"/subscriptions/.../resourceGroups/name")
	}
	id := ResourceID(strings.Split(strings.Trim(text, "/"), "/"))
	for i, segment := range id {
		if unescaped, err := url.PathUnescape(segment); err == nil {
			id[i] = unescaped
		}
		// An empty variable would otherwise aim a DELETE at the parent.
		if strings.Trim(id[i], ". ") == "" || strings.ContainsFunc(id[i], unicode.IsControl) {
			return nil, errors.New("one of its segments is empty, only dots, or holds a control character")
		}
	}
	if root := strings.ToLower(id[0]); len(id) < 2 || (root != "subscriptions" && root != "providers" && root != "tenants") {
		return nil, errors.New("it must start with /subscriptions/ or /providers/")
	}
	return id, nil
}

func (id ResourceID) String() string {
	if len(id) == 0 {
		return ""
	}
	return "/" + strings.Join(id, "/")
}
