package language

import (
	"net/url"
	"path/filepath"
	"strings"

	"colony.example/colony/internal/language/testrun"
)

var java = &Language{
	Name: "Java", Extensions: []string{".java"},
	Detection: Detection{
		Stack: "java", Manifests: append([]string{"pom.xml"}, gradleFiles...), Detect: javaProjects,
		OwnCode: "src/**", BuildFiles: `pom\.xml|\w+\.gradle(\.kts)?`,
	},
	Output: Output{
		Reports:    []string{"surefire-reports/*.xml", "failsafe-reports/*.xml"},
		BuildError: `COMPILATION ERROR|Compilation failed`,
		Stopped:    javaBuildStopped,
		Outage:     `^\[ERROR\] .*Could not transfer artifact.*` + testrun.Outage,
	},
	Toolchain: Toolchain{
		Caches:      []Cache{{"GRADLE_USER_HOME", "gradle"}, {"MAVEN_USER_HOME", "maven"}}, // the second is for mvnw only
		SystemPaths: []string{"/etc/java", "/etc/java-*", "/etc/maven/m2.conf", "/etc/maven/logging"},
		Layouts: []Layout{
			{"release", []string{"release", "conf", "jmods", "jre"}}, // a JDK
			{"bin/m2.conf", []string{"boot", "conf/logging"}},        // Maven
		},
		Homes: []Home{{"java", "JAVA_HOME", ""}},
		// Every JVM reads this one, so it also reaches wrappers, daemons and forked tests.
		OptionsVariable: "JAVA_TOOL_OPTIONS", Options: javaOptions,
	},
}

func javaBuildStopped(line string) bool {
	return strings.HasPrefix(line, "[INFO] ") && strings.HasSuffix(line, " SKIPPED") ||
		strings.Contains(line, "COMPILATION ERROR") || strings.Contains(line, "Compilation failed")
}

func javaOptions(home, cache, proxyURL string) string {
	var options []string
	set := func(name, value string) {
		if strings.ContainsAny(value, " \t'") {
			value = `"` + value + `"`
		}
		options = append(options, "-D"+name+"="+value)
	}
	set("user.home", home)
	set("maven.repo.local", filepath.Join(cache, "maven", "repository"))
	if proxy, err := url.Parse(proxyURL); err == nil && proxy.Host != "" {
		// Java's default for http.nonProxyHosts already leaves out loopback.
		for _, scheme := range []string{"http", "https"} {
			set(scheme+".proxyHost", proxy.Hostname())
			set(scheme+".proxyPort", proxy.Port())
		}
		// Maven ignores those unless told otherwise: by one name in 3.9, and another in 4.
		set("aether.connector.http.useSystemProperties", "true")
		set("aether.transport.apache.useSystemProperties", "true")
	}
	return strings.Join(options, " ")
}
