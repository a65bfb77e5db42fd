package detect

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/run/evidence"
)

func TestMavensSetupFailsWhenTheRegistryDoes(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "mvn")
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer registry.Close()
	project := fstest.MapFS{
		"pom.xml": {
			Data: []byte("<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId>" +
				"<version>1</version></project>"),
		},
		".mvn/maven.config": {Data: []byte("--settings=settings.xml\n")},
		"settings.xml": {Data: []byte("<settings><localRepository>cache</localRepository><mirrors><mirror><id>down</id>" +
			"<mirrorOf>*</mirrorOf><url>" +
			registry.URL + "</url></mirror></mirrors></settings>")},
	}
	setup := exec.CommandContext(t.Context(), "sh", "-c", Resolve(evidence.Build{}, project).Setup)
	setup.Dir, setup.Env = t.TempDir(), append(os.Environ(), "MAVEN_OPTS=-XX:TieredStopAtLevel=1")
	if err := os.CopyFS(setup.Dir, project); err != nil {
		t.Fatal(err)
	}
	if output, err := setup.CombinedOutput(); err == nil || !strings.Contains(string(output), "Bad Gateway") {
		t.Errorf("setup ended with %v:\n%s", err, output)
	}
}
