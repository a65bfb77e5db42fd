package main

import (
	_ "embed"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"colony.example/colony/internal/check/detect"
	"colony.example/colony/internal/config"
	"colony.example/colony/internal/dev/sim/githubsim"
)

var (
	ownRepo     = flag.String("repo", "", "a clone to measure in place of the made-up repositories")
	ownFile     = flag.String("file", "", "a source file in it, of 20 KB or more, in a language that has // comments")
	ownSettings = flag.String("settings", "", "lines for its .github/colony.yml")

	//go:embed agent.sh
	instantAgent string
)

// sourceSize is how much an agent reads before it can do anything.
const sourceSize = 20_000

// A project is a repository to work on.
type project struct {
	name     string
	files    githubsim.Files // made up, or else
	clone    string          // its folder
	file     string          // that agents read and edit
	settings string
}

// projects are a small Go module, and the same among 10,000 files.
func projects() []project {
	if *ownRepo != "" {
		return []project{{name: filepath.Base(*ownRepo), clone: *ownRepo, file: *ownFile, settings: *ownSettings + "\n"}}
	}
	source := "package rates\n"
	for i := 0; len(source) < sourceSize; i++ {
		source += fmt.Sprintf("\n// Rate%d adds the charge of band %[1]d to an amount in cents.\n"+
			"func Rate%[1]d(cents int) int {\n\tif cents < 0 {\n\t\treturn 0\n\t}\n\treturn cents + cents*%[1]d/1000\n}\n", i)
	}
	small := githubsim.Files{
		"go.mod": "module example.com/rates\n\ngo 1.21\n", "rates.go": source,
		"rates_test.go": "package rates\n\nimport \"testing\"\n\n" +
			"func TestRate(t *testing.T) {\n\tif Rate10(1000) != 1010 {\n\t\tt.Fail()\n\t}\n}\n",
	}
	large := maps.Clone(small)
	for i := len(large); i < 10_000; i++ {
		large[fmt.Sprintf("src/%d/%d.txt", i/50, i)] = strings.Repeat(fmt.Sprintln("This is a line of file", i), 150)
	}
	return []project{
		{name: "3 files", files: small, file: "rates.go"}, {name: "10,000 files", files: large, file: "rates.go"},
	}
}

// A site is a project on the simulated GitHub, and a maintainer's clone of it.
type site struct {
	project
	*rig
	repo   *githubsim.Repo
	remote string
	work   string
}

func (b *bench) newSite(p project, settings string) *site {
	s := &site{project: p, rig: b.newRig()}
	if s.repo = s.addRepo("project", p.files); p.clone != "" {
		execute(p.clone, "git", "push", "-q", s.repo.GitDir, "HEAD:refs/heads/main")
	}
	must(s.repo.Commit("main", "Use Colony",
		githubsim.Files{".github/agent.sh": instantAgent, ".github/colony.yml": p.settings + settings}))
	login := maintainer + ":" + s.hub.PersonalToken(maintainer)
	s.remote = strings.Replace(s.hub.URL, "://", "://"+login+"@", 1) + "/" + s.repo.FullName() + ".git"
	s.work = filepath.Join(s.dir, "clone")
	execute("", "git", "clone", "-q", "-c", "user.name=bench", "-c", "user.email=bench@example.com", s.remote, s.work)
	return s
}

func (p project) instantSettings() string {
	return "runner: command\ncommand: [sh, .github/agent.sh]\nenv: {EDITED: " + p.file + "}\nmax_open_prs: 100\n"
}

// commands are the project's setup and gates, as Colony finds them.
func (s *site) commands() (setup, gates string) {
	settings := must(os.ReadFile(filepath.Join(s.work, ".github/colony.yml")))
	build := detect.Resolve(must(config.Parse(config.File{Content: settings})).Build, os.DirFS(s.work))
	gates = "true"
	for _, g := range build.Gates {
		if g.Concerns([]string{s.file}) {
			gates += fmt.Sprintf(" && (cd ./%s && %s)", g.Dir, g.Command)
		}
	}
	return build.Setup, gates
}

// moveMain is somebody else's merge. It returns when a server has caught up with that.
func (s *site) moveMain() {
	warmed := func() int { return strings.Count(string(must(os.ReadFile(filepath.Join(s.dir, "log")))), `"warmed"`) }
	before := warmed()
	must(s.repo.Commit("main", "Note something", githubsim.Files{".github/notes.txt": fmt.Sprint(before)}))
	await("the warming", func() bool { return warmed() > before })
	execute(s.work, "git", "pull", "-q")
	s.awaitQuiet()
}

// colony runs a command in the clone, and returns what it printed.
func (s *site) colony(env []string, args ...string) string {
	programs := filepath.Join(s.dir, "../bin")
	return execute(s.work, slices.Concat([]string{
		"env", "-i", "PATH=" + programs + ":" + os.Getenv("PATH"), "HOME=" + s.dir,
		"COLONY_DATA_DIR=" + filepath.Join(s.dir, "local"),
	}, network(), env, []string{filepath.Join(programs, "colony")}, args)...)
}

// network is what Colony needs of this machine's settings to reach package registries.
func network() (env []string) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "COLONY_CA_FILE", "COLONY_ALLOW_PRIVATE"} {
		env = append(env, name+"="+os.Getenv(name))
	}
	return env
}
