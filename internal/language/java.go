package language

import (
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/text/collect"
)

var java = &Language{Name: "Java", Detect: javaProjects, Stopped: javaBuildStopped, Options: javaOptions}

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

var gradleFiles = []string{"settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"}

// javaProjects returns one project for a whole build, whose tool knows its modules best.
func javaProjects(r project.Dir) project.List {
	mavenWrapper := r.HasAny("mvnw") && r.HasAny(".mvn/wrapper/maven-wrapper.properties")
	gradleWrapper := r.HasAny("gradlew") && r.HasAny("gradle/wrapper/gradle-wrapper.jar")
	switch {
	case r.Path != "." && strings.Contains(r.Read(gradleFiles...), "externalNativeBuild") &&
		r.Glob("**/*.{java,kt}") == nil: // it only wraps a C or C++ project for Android
		return nil
	case mavenWrapper && r.HasAny("pom.xml"):
		return project.List{mavenProject(r, "./mvnw")}
	case gradleWrapper && r.HasAny(gradleFiles...):
		return project.List{gradleProject(r, "./gradlew")}
	case r.HasAny("pom.xml"):
		return project.List{mavenProject(r, "mvn")}
	}
	return project.List{gradleProject(r, "gradle")}
}

func mavenProject(r project.Dir, program string) *project.Project {
	// A module that needs its sibling's jar cannot be built by any phase before package.
	maven := program + " -B -Dgpg.skip"
	// dependency:go-offline misses what plugins fetch as they run. So the build
	// runs once without tests, and once with test JVMs that print their version and
	// exit, which is after Surefire has fetched its provider. Failures are for the gates to report,
	// except a registry's, which would leave the cache cold and every gate red.
	const noTests = "-Dmaven.test.failure.ignore -Dmaven.surefire.debug=-version -Dmaven.failsafe.debug=-version"
	p := &project.Project{
		Dir: r.Path, Workspace: r.Path, Title: "Java (Maven)",
		Setup: "log=$(" + maven +
			` --fail-never -DskipTests verify) && ! echo "$log" | grep '^.ERROR.*Could not transfer' && ` +
			maven + " --fail-never " + noTests + " verify >/dev/null 2>&1",
	}
	p.AddGate(project.Build, maven+" --fail-at-end -DskipTests verify")
	p.AddGate(project.Test, maven+" --fail-at-end verify")
	return p
}

var (
	gradleLinters = []struct{ plugin, task string }{
		{"spotless", "spotlessCheck"}, {"checkstyle", "checkstyleMain"}, {"ktlint", "ktlintCheck"}, {"detekt", "detekt"},
	}
	appliedPlugin = regexp.MustCompile(`(?m)(?:^|\{)\s*(?:id\b|alias\b|apply[ (]+plugin|checkstyle\s*$).*`)
	includedBuild = regexp.MustCompile(`includeBuild[ (]+["']([^"']+)`)
)

func gradleProject(r project.Dir, program string) *project.Project {
	gradle := program + " --no-daemon --console=plain"
	// This init script's task downloads every configuration's files. Gradle's own dependencies
	// task fetches only their descriptions. It fails only if a registry does, for a class path.
	fetchAll := strings.Join(strings.Fields(embedded("fetch.gradle")), " ")
	p := &project.Project{
		Dir: r.Path, Workspace: r.Path, Title: "Java (Gradle)",
		Setup: `init=$(mktemp -d)/fetch.gradle && echo '` + fetchAll + `' >"$init" && ` +
			gradle + ` -Dorg.gradle.configuration-cache=false -I "$init" colonyFetch`,
	}
	p.AddGate(project.Build, gradle+" --continue assemble")
	p.AddGate(project.Test, gradle+" --continue test")
	script := r.Read(gradleFiles...)
	applied := collect.Filter(appliedPlugin.FindAllString(script, -1), func(line string) bool {
		return !strings.Contains(line, "false")
	})
	var tasks []string
	for _, linter := range gradleLinters {
		if strings.Contains(strings.Join(applied, "\n"), linter.plugin) {
			tasks = append(tasks, linter.task)
		}
	}
	if len(tasks) > 0 {
		p.AddGate(project.Lint, gradle+" --continue "+strings.Join(tasks, " "))
	}
	for _, match := range includedBuild.FindAllStringSubmatch(script, -1) {
		p.Needs = append(p.Needs, r.Join(match[1]))
	}
	return p
}
