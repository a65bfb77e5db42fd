package language

import (
	"regexp"
	"strings"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

var gradleFiles = []string{"settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"}

// javaProjects returns one project for a whole build, whose tool knows its modules best.
func javaProjects(r project.Dir) []*project.Project {
	mavenWrapper := r.HasAny("mvnw") && r.HasAny(".mvn/wrapper/maven-wrapper.properties")
	gradleWrapper := r.HasAny("gradlew") && r.HasAny("gradle/wrapper/gradle-wrapper.jar")
	switch {
	case mavenWrapper && r.HasAny("pom.xml"):
		return []*project.Project{mavenProject(r, "./mvnw")}
	case gradleWrapper && r.HasAny(gradleFiles...):
		return []*project.Project{gradleProject(r, "./gradlew")}
	case r.HasAny("pom.xml"):
		return []*project.Project{mavenProject(r, "mvn")}
	}
	return []*project.Project{gradleProject(r, "gradle")}
}

func mavenProject(r project.Dir, program string) *project.Project {
	// A module that needs its sibling's jar cannot be built by any phase before package.
	maven := program + " -B -Dgpg.skip"
	// dependency:go-offline misses what plugins fetch as they run. So the build
	// runs once without tests, and once with test JVMs that print their version and
	// exit, which is after Surefire has fetched its provider. Failures are for the gates to report,
	// except a registry's, which would leave the cache cold and every gate red.
	const noTests = "-Dmaven.test.failure.ignore -Dmaven.surefire.debug=-version -Dmaven.failsafe.debug=-version"
	return &project.Project{
		Dir: r.Path, Workspace: r.Path, Title: "Java (Maven)",
		Setup: "log=$(" + maven +
			` --fail-never -DskipTests verify) && ! echo "$log" | grep '^.ERROR.*Could not transfer' && ` +
			maven + " --fail-never " + noTests + " verify >/dev/null 2>&1",
		Gates: []evidence.Gate{
			{Name: project.Build, Command: maven + " --fail-at-end -DskipTests verify"},
			{Name: project.Test, Command: maven + " --fail-at-end verify"},
		},
	}
}

// fetchAll is an init script with a task that downloads every configuration's files. Gradle's own
// dependencies task fetches only their descriptions. It fails only if a registry does, for a class path.
const fetchAll = `allprojects { p -> p.tasks.register("colonyFetch") { doLast { ` +
	`p.configurations.findAll { it.canBeResolved }.each { c -> def failures = []; ` +
	`try { def a = c.incoming.artifactView { it.lenient(true) }.artifacts; ` +
	`a.artifactFiles.files; failures = a.failures } catch (e) { println(e.message) }; ` +
	`failures.each { f -> for (def e = f; e; e = e.cause) { ` +
	`if (c.name.endsWith("Classpath") && e.message =~ /^Could not (GET|HEAD)/) throw f } } } } } }`

var (
	gradleLinters = []struct{ plugin, task string }{
		{"spotless", "spotlessCheck"}, {"checkstyle", "checkstyleMain"}, {"ktlint", "ktlintCheck"}, {"detekt", "detekt"},
	}
	appliedPlugin = regexp.MustCompile(`(?m)(?:^|\{)\s*(?:id\b|alias\b|apply[ (]+plugin|checkstyle\s*$).*`)
	includedBuild = regexp.MustCompile(`includeBuild[ (]+["']([^"']+)`)
)

func gradleProject(r project.Dir, program string) *project.Project {
	gradle := program + " --no-daemon --console=plain"
	p := &project.Project{
		Dir: r.Path, Workspace: r.Path, Title: "Java (Gradle)",
		Setup: `init=$(mktemp -d)/fetch.gradle && echo '` + fetchAll + `' >"$init" && ` +
			gradle + ` -Dorg.gradle.configuration-cache=false -I "$init" colonyFetch`,
		Gates: []evidence.Gate{
			{Name: project.Build, Command: gradle + " --continue assemble"},
			{Name: project.Test, Command: gradle + " --continue test"},
		},
	}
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
		p.Gates = append(p.Gates, evidence.Gate{
			Name: project.Lint, Command: gradle + " --continue " + strings.Join(tasks, " "),
		})
	}
	for _, match := range includedBuild.FindAllStringSubmatch(script, -1) {
		p.Needs = append(p.Needs, r.Join(match[1]))
	}
	return p
}
