package deploytest

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
)

type pod struct {
	HostUsers    *bool `yaml:"hostUsers"`
	GraceSeconds int   `yaml:"terminationGracePeriodSeconds"`
	Security     struct {
		User        string `yaml:"runAsUser"`
		VolumeGroup string `yaml:"fsGroup"`
	} `yaml:"securityContext"`
	Containers []container
}

type container struct {
	Ports []struct {
		Number string `yaml:"containerPort"`
	}
	Mounts   []mount `yaml:"volumeMounts"`
	Security struct {
		Escalation   *bool `yaml:"allowPrivilegeEscalation"`
		ReadOnly     bool  `yaml:"readOnlyRootFilesystem"`
		Capabilities struct{ Drop []string }
		Seccomp      struct{ Type string } `yaml:"seccompProfile"`
		AppArmor     struct{ Type string } `yaml:"appArmorProfile"`
		ProcMount    string                `yaml:"procMount"`
	} `yaml:"securityContext"`
	Startup   probe `yaml:"startupProbe"`
	Liveness  probe `yaml:"livenessProbe"`
	Readiness probe `yaml:"readinessProbe"`
}

type mount struct {
	Path string `yaml:"mountPath"`
}

type probe struct {
	Get struct{ Path string } `yaml:"httpGet"`
}

func readPod(t *testing.T) (pod, container) {
	t.Helper()
	for documents := yaml.NewDecoder(bytes.NewReader(read(t, repository, "deploy/kubernetes.yml"))); ; {
		var object struct {
			Spec struct{ Template struct{ Spec pod } }
		}
		if err := documents.Decode(&object); err != nil {
			t.Fatalf("looking for the pod: %v", err)
		}
		if p := object.Spec.Template.Spec; len(p.Containers) > 0 {
			return p, p.Containers[0]
		}
	}
}

// deploy/try-image.sh runs the sandbox under the Compose file's options, so those are known to be enough.
func TestThePodIsConfinedAsComposesContainerIs(t *testing.T) {
	var compose struct {
		Services map[string]struct {
			Grace    time.Duration `yaml:"stop_grace_period"`
			ReadOnly bool          `yaml:"read_only"`
			Dropped  []string      `yaml:"cap_drop"`
			Options  []string      `yaml:"security_opt"`
			Tmpfs    []string
		}
	}
	if err := yaml.Unmarshal(read(t, repository, "deploy/compose.base.yml"), &compose); err != nil {
		t.Fatal(err)
	}
	want := compose.Services["colony"]
	p, c := readPod(t)

	isOff := func(setting *bool) bool { return setting != nil && !*setting }
	has := map[string]bool{
		"no-new-privileges":      isOff(c.Security.Escalation),
		"seccomp=unconfined":     c.Security.Seccomp.Type == "Unconfined",
		"apparmor=unconfined":    c.Security.AppArmor.Type == "Unconfined",
		"systempaths=unconfined": c.Security.ProcMount == "Unmasked" && isOff(p.HostUsers),
	}
	for _, option := range want.Options {
		if !has[option] {
			t.Errorf("the pod has nothing like %s", option)
		}
	}
	for _, folder := range want.Tmpfs {
		if !slices.Contains(c.Mounts, mount{folder}) {
			t.Errorf("the pod cannot write %s", folder)
		}
	}
	if c.Security.ReadOnly != want.ReadOnly || !slices.Equal(c.Security.Capabilities.Drop, want.Dropped) {
		t.Errorf("the pod has %+v, and Compose has %+v", c.Security, want)
	}
	if grace := time.Duration(p.GraceSeconds) * time.Second; grace != want.Grace {
		t.Errorf("the pod has %v to stop, and Compose gives %v", grace, want.Grace)
	}
}

func TestThePodFitsTheImage(t *testing.T) {
	p, c := readPod(t)
	inImage := func(pattern string) string { return find(t, "Dockerfile", pattern)[0] }
	if user, group := inImage(`USER (\d+)`), inImage(`USER \d+:(\d+)`); p.Security.User != user ||
		p.Security.VolumeGroup != group {
		t.Errorf("the pod has %+v, and the image runs as %s:%s", p.Security, user, group)
	}
	if port := inImage(`COLONY_LISTEN=:(\d+)`); len(c.Ports) != 1 || c.Ports[0].Number != port {
		t.Errorf("the pod has the ports %v, and the image listens on %s", c.Ports, port)
	}
	if data := inImage(`COLONY_DATA_DIR=(\S+)`); !slices.Contains(c.Mounts, mount{data}) {
		t.Errorf("the pod has no volume at %s", data)
	}
	served := find(t, "internal/server/server.go", `"GET (/\w+)"`)
	for _, probe := range []probe{c.Startup, c.Liveness, c.Readiness} {
		if !slices.Contains(served, probe.Get.Path) {
			t.Errorf("a probe asks for %q, and the server always answers only %v", probe.Get.Path, served)
		}
	}
}
