package sandbox

import (
	"net/url"
	"path/filepath"
	"strings"
)

// javaVariable is read by every JVM, so it also reaches wrappers, daemons and forked tests.
const javaVariable = "JAVA_TOOL_OPTIONS"

// javaOptions says what a JVM does not take from HOME and HTTPS_PROXY.
func javaOptions(inside folders, gatewayURL string) string {
	var options []string
	set := func(name, value string) {
		if strings.ContainsAny(value, " \t'") {
			value = `"` + value + `"`
		}
		options = append(options, "-D"+name+"="+value)
	}
	set("user.home", inside.home)
	set("maven.repo.local", filepath.Join(inside.cache, "maven", "repository"))
	if gateway, err := url.Parse(gatewayURL); err == nil && gateway.Host != "" {
		// Java's default for http.nonProxyHosts already leaves out loopback.
		for _, scheme := range []string{"http", "https"} {
			set(scheme+".proxyHost", gateway.Hostname())
			set(scheme+".proxyPort", gateway.Port())
		}
		// Maven ignores those unless told otherwise: by one name in 3.9, and another in 4.
		set("aether.connector.http.useSystemProperties", "true")
		set("aether.transport.apache.useSystemProperties", "true")
	}
	return strings.Join(options, " ")
}
