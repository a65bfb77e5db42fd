package detect

import (
	"regexp"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

var gradleFiles = []string{"settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"}

// javaProjects returns one project for a whole build, whose tool knows its modules best.
func javaProjects(r root) []*project {
	mavenWrapper := r.hasAny("mvnw") && r.hasAny(".mvn/wrapper/maven-wrapper.properties")
	gradleWrapper := r.hasAny("gradlew") && r.hasAny("gradle/wrapper/gradle-wrapper.jar")
	switch {
	case mavenWrapper && r.hasAny("pom.xml"):
		return []*project{mavenProject(r, "./mvnw")}
	case gradleWrapper && r.hasAny(gradleFiles...):
		return []*project{gradleProject(r, "./gradlew")}
	case r.hasAny("pom.xml"):
		return []*project{mavenProject(r, "mvn")}
	}
	return []*project{gradleProject(r, "gradle")}
}

func mavenProject(r root, program string) *project {
	// A module that needs its sibling's jar cannot be built by any phase before package.
	maven := program + " -B -Dgpg.skip"
	// dependency:go-offline misses what plugins fetch as they run. So the build
	// runs once without tests, and once with test JVMs that print their version and
	// exit, which is after Surefire has fetched its provider. Failures are for the gates to report,
	// except a registry's, which would leave the cache cold and every gate red.
	const noTests = "-Dmaven.test.failure.ignore -Dmaven.surefire.debug=-version -Dmaven.failsafe.debug=-version"
	return &project{
		dir: r.dir, home: r.dir, title: "Java (Maven)",
		setup: "log=$(" + maven + ` --fail-never -DskipTests verify) && ! echo "$log" | grep '^.ERROR.*Could not transfer' && ` +
			maven + " --fail-never " + noTests + " verify >/dev/null 2>&1",
		gates: []evidence.Gate{
			{Name: build, Command: maven + " --fail-at-end -DskipTests verify"},
			{Name: test, Command: maven + " --fail-at-end verify"},
		},
	}
}

// fetchAll is an init script with a task that downloads every configuration's files. Gradle's own
// dependencies task fetches only their descriptions. It fails only if a registry does, for a class path.
const fetchAll = `allprojects { p -> p.tasks.register("colonyFetch") { doLast { p.configurations.findAll { it.canBeResolved }.each { c -> def failures = []; ` +
	`try { def a = c.incoming.artifactView { it.lenient(true) }.artifacts; a.artifactFiles.files; failures = a.failures } catch (e) { println(e.message) }; ` +
	`failures.each { f -> for (def e = f; e; e = e.cause) { if (c.name.endsWith("Classpath") && e.message =~ /^Could not (GET|HEAD)/) throw f } } } } } }`

var (
	gradleLinters = []struct{ plugin, task string }{
		{"spotless", "spotlessCheck"}, {"checkstyle", "checkstyleMain"}, {"ktlint", "ktlintCheck"}, {"detekt", "detekt"},
	}
	appliedPlugin = regexp.MustCompile(`(?m)(?:^|\{)\s*(?:id\b|alias\b|apply[ (]+plugin|checkstyle\s*$).*`)
	includedBuild = regexp.MustCompile(`includeBuild[ (]+["']([^"']+)`)
)

func gradleProject(r root, program string) *project {
	gradle := program + " --no-daemon --console=plain"
	p := &project{
		dir: r.dir, home: r.dir, title: "Java (Gradle)",
		setup: `init=$(mktemp -d)/fetch.gradle && echo '` + fetchAll + `' >"$init" && ` + gradle + ` -Dorg.gradle.configuration-cache=false -I "$init" colonyFetch`,
		gates: []evidence.Gate{
			{Name: build, Command: gradle + " --continue assemble"},
			{Name: test, Command: gradle + " --continue test"},
		},
	}
	script := r.read(gradleFiles...)
	applied := where(appliedPlugin.FindAllString(script, -1), func(line string) bool { return !strings.Contains(line, "false") })
	var tasks []string
	for _, linter := range gradleLinters {
		if strings.Contains(strings.Join(applied, "\n"), linter.plugin) {
			tasks = append(tasks, linter.task)
		}
	}
	if len(tasks) > 0 {
		p.gates = append(p.gates, evidence.Gate{Name: lint, Command: gradle + " --continue " + strings.Join(tasks, " ")})
	}
	for _, match := range includedBuild.FindAllStringSubmatch(script, -1) {
		p.needs = append(p.needs, r.join(match[1]))
	}
	return p
}
