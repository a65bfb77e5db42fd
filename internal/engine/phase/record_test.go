package phase

import "testing"

func TestAChangelogEntryGoesFirstUnderUnreleased(t *testing.T) {
	for before, want := range map[string]string{
		"":                                      "## Unreleased\n\n- New\n",
		"# Changelog":                           "# Changelog\n\n## Unreleased\n\n- New\n",
		"# Changelog\n\n## 1.0\n":               "# Changelog\n\n## Unreleased\n\n- New\n\n## 1.0\n",
		"# v1.0\r\n":                            "## Unreleased\r\n\r\n- New\r\n\r\n# v1.0\r\n",
		"## [Unreleased]\n* Old\n":              "## [Unreleased]\n\n* New\n* Old\n",
		"\ufeff# unreleased\n\n\n### Fixed\n":   "\ufeff# unreleased\n\n- New\n\n### Fixed\n",
		"## Unreleased\n\n## 1.0\n\n- Old\n":    "## Unreleased\n\n- New\n\n## 1.0\n\n- Old\n",
		"# Log\r\n\r\n## Unreleased\r\n- A\r\n": "# Log\r\n\r\n## Unreleased\r\n\r\n- New\r\n- A\r\n",
	} {
		if got := withEntry(before, "New"); got != want {
			t.Errorf("%q becomes %q, want %q", before, got, want)
		}
	}
}
