package sandbox

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/testenv"
)

// Maven fetches a parent before it needs any plugin, so one file is a whole repository.
func TestMavenUsesTheGatewayAndTheCache(t *testing.T) {
	testenv.Program(t, "mvn")
	const parent = "<groupId>test</groupId><artifactId>parent</artifactId><version>1</version>"
	project := func(body string) string { return "<project><modelVersion>4.0.0</modelVersion>" + body + "</project>" }
	gateway := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.RequestURI != "http://repository.invalid/test/parent/1/parent-1.pom" {
			http.NotFound(w, r)
			return
		}
		_, _ = io.WriteString(w, project(parent+"<packaging>pom</packaging>"))
	})
	checkout, home, cache := tempDir(t), tempDir(t), tempDir(t)
	write(t, filepath.Join(checkout, "pom.xml"),
		project("<parent>"+parent+"<relativePath/></parent><artifactId>child</artifactId>"))
	write(t, filepath.Join(home, ".m2/settings.xml"),
		"<settings><mirrors><mirror><id>test</id><mirrorOf>*</mirrorOf>"+
			"<url>http://repository.invalid</url></mirror></mirrors></settings>")

	box := open(t, newSandbox(t, Config{Path: os.Getenv("PATH")}), Spec{
		Checkout: checkout, Home: home, Cache: Cache{Shared: cache}, Gateway: gateway,
		Env: []string{"JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1", "MAVEN_OPTS=-Xmx256m"},
	})
	code, output := try(t, box, "mvn --batch-mode --quiet validate")
	if code != 0 || !strings.Contains(output, "TieredStopAtLevel") ||
		glob(cache, "maven/repository/test/parent/1/*.pom") == nil {
		t.Errorf("exited %d with %s\nand the cache holds %q", code, output, glob(cache, "*/*/*"))
	}
}

// On the host, Java would take the operator's home from the list of users.
func TestJavasHomeIsTheBoxs(t *testing.T) {
	testenv.Program(t, "java")
	box := open(t, newSandbox(t, Config{Kind: None, Path: os.Getenv("PATH")}), Spec{
		Home: filepath.Join(tempDir(t), "Application Support"),
	})
	expect(t, box, `java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *user.home = //p'`, box.Home)
}
