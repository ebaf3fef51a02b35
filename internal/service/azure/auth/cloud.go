package auth

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/service/azure"
)

const customCloud = "custom"

// azcore's table has no ARM endpoints unless its whole ARM runtime is linked in.
var clouds = map[string]struct{ authority, resourceManager, audience string }{
	"public": {"https://login.microsoftonline.com", "https://management.azure.com",
		"https://management.core.windows.net/"},
	"usgovernment": {"https://login.microsoftonline.us", "https://management.usgovcloudapi.net",
		"https://management.core.usgovcloudapi.net/"},
	"china": {"https://login.chinacloudapi.cn", "https://management.chinacloudapi.cn",
		"https://management.core.chinacloudapi.cn/"},
}

var cloudAliases = map[string]string{
	"": "public", "global": "public", "canary": "public",
	"usgovernmentl4": "usgovernment", "usgovernmentl5": "usgovernment", "dod": "usgovernment",
}

// ParseEnvironment returns the name of a cloud in its plain form.
func ParseEnvironment(text string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(text))
	name = cmp.Or(cloudAliases[name], name)
	if _, known := clouds[name]; !known && name != customCloud {
		return "", fmt.Errorf("%q is not an Azure environment; use public, usgovernment, china or custom", text)
	}
	return name, nil
}

const endpointSettings message.Text = "${provider.azure.active_directory_authority_host}, " +
	"${provider.azure.resource_manager_endpoint} and ${provider.azure.resource_manager_audience}, or their ARM_ variables"

// cloudName never lets a private cloud default to public Entra, which would be sent its secret.
func (s Settings) cloudName() (string, error) {
	name, hasEndpoints := s["environment"], s["active_directory_authority_host"] != "" && s["resource_manager_endpoint"] != ""
	if host := s[metadataHost]; host != "" {
		origin, known := "https://"+strings.TrimPrefix(strings.TrimRight(strings.ToLower(host), "/"), "https://"), false
		for candidate, cloud := range clouds {
			if cloud.resourceManager == origin {
				name, known = cmp.Or(name, candidate), true
			}
		}
		if !known && !hasEndpoints {
			return "", message.Errorf("ARM_METADATA_HOSTNAME names a private cloud, %s, whose endpoints are not looked up: "+
				"set %s", host, endpointSettings)
		}
	}
	name, err := ParseEnvironment(name)
	if name == customCloud && (!hasEndpoints || s["resource_manager_audience"] == "") {
		return "", message.Errorf("the custom environment needs %s", endpointSettings)
	}
	return name, err
}

func (s Settings) cloud() (cloud azure.Cloud, err error) {
	if cloud.Name, err = s.cloudName(); err != nil {
		return cloud, err
	}
	endpoint := func(setting, standard string) (*url.URL, error) {
		parsed, err := httpcall.ParseURL(cmp.Or(s[setting], standard))
		if err != nil {
			return nil, message.Errorf("%s: %v", argument(setting), err)
		}
		return parsed, nil
	}
	standard := clouds[cloud.Name]
	cloud.Audience = cmp.Or(s["resource_manager_audience"], standard.audience)
	if cloud.Authority, err = endpoint("active_directory_authority_host", standard.authority); err != nil {
		return cloud, err
	}
	cloud.ResourceManager, err = endpoint("resource_manager_endpoint", standard.resourceManager)
	cloud.IsMicrosofts = err == nil && httpcall.Origin(cloud.ResourceManager) == standard.resourceManager
	return cloud, err
}
