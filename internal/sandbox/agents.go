package sandbox

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"colony.example/colony/internal/sandbox/supervisor"
)

const (
	// launcherPath comes last on an image's PATH.
	launcherPath = "/run/colony/bin"
	// hostAgentsPath holds the host's installations, which at their own paths could cover the image's.
	hostAgentsPath = "/run/colony/host"
)

// findAgents finds the agents that an image gets from the host, and what they need.
func (t *toolchains) findAgents(agents []string) (programs map[string]string, parts view) {
	programs, parts = map[string]string{}, newView()
	for wanted := slices.Clone(agents); len(wanted) > 0; wanted = wanted[1:] {
		found, err := supervisor.LookPath(wanted[0], t.path)
		if err != nil || programs[wanted[0]] != "" {
			continue
		}
		program := realPath(found)
		dir := filepath.Dir(program)
		needs := []string{program}
		if !t.inSystem(dir) || strings.Contains(program, "/node_modules/") {
			needs = append(needs, installation(dir, t.home)...)
		}
		if isScript(program) {
			wanted = append(wanted, "node") // also behind pnpm's shell scripts
			if !t.inSystem(dir) {
				needs = append(needs, dir)
			}
		}
		for _, part := range needs {
			if resolved := realPath(part); t.shows(resolved) && !t.holdsSecret(resolved) {
				parts.add(part)
			}
		}
		if parts.shows(program) {
			programs[wanted[0]] = program
		}
	}
	return programs, parts
}

func isScript(program string) bool {
	file, err := os.Open(program)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := bufio.NewReader(file).Peek(2)
	return string(start) == "#!"
}

// showAgents uses scripts, not symlinks, since a launcher may look beside its own name.
func (m *mounts) showAgents(s *Sandbox) {
	programs, parts := s.tools.findAgents(s.agents)
	for _, part := range parts.paths {
		m.readOnly(part, hostAgentsPath+part)
	}
	dir := m.folder(launcherPath, false)
	for name, program := range programs {
		path, quoted := filepath.Join(dir, name), strings.ReplaceAll(hostAgentsPath+program, "'", `'\''`)
		m.fail(os.WriteFile(path, []byte("#!/bin/sh\nexec '"+quoted+"' \"$@\"\n"), 0o700))
	}
}
