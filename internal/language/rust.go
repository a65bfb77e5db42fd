package language

import (
	"regexp"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/language/testrun"
)

var rust = &Language{
	Name: "Rust", Extensions: []string{".rs"},
	Detection: Detection{
		Stack: "rust", Manifests: []string{"Cargo.toml"}, Detect: rustProjects, OwnCode: "src/**", BuildFiles: `Cargo\.toml`,
	},
	Output: Output{
		Parsers:     func() []testrun.Parser { return []testrun.Parser{new(cargo)} },
		TestCommand: `cargo test\S*`,
		NoTests:     `^running 0 tests$`,
		Error:       `error(?:\[\w+\])?: |---- .* stdout ----|thread '.*' .*panicked at`,
		Failure:     `error\[\w+\]: |thread '.*panicked`,
		BuildError:  `could not compile`,
	},
	Tests: Tests{
		Reader: &source.Reader{
			Lex: source.Syntax{
				LineComment: "//", BlockComments: true, NestedComments: true,
				Quote: regexp.MustCompile(`^[bc]?(r#{0,32})?"`), MultilineStrings: true,
				Character: regexp.MustCompile(`^b?'([^\\']|\\[^u]|\\x..|\\u\{\w{1,6}\})'`),
			}.Lex,
			Parse: readRust,
		},
		Collects: func(string) bool { return true },
		DocTests: true,
		Splice:   spliceRustTests,
		Runners: []Runner{runner(
			`cargo test(?: -p [\w-]+| --(?:workspace|all|no-fail-fast|locked|offline|all-features))*)`,
			func(tests []*source.Unit) []string { return append([]string{"--"}, shortNames(tests)...) },
		)},
		Settings: []SettingsFile{
			settings(`\.?clippy\.toml|nextest\.toml`, ``),
			settings(`Cargo\.toml`, `^(workspace\.)?lints\.|^workspace\.(exclude|default-members)|^test\.required-features|`+
				`^(package|lib|bin|test|profile\.\w+)\.(test|doctest|autotests|harness|debug-assertions)$`),
			settings(`config\.toml`, `^(build|target\..*)\.(runner|rustflags)$`),
		},
		Tricks: []Trick{trick(`\bprocess::exit\(0\)`, exitsWithSuccess)},
		Bypass: `\bRUSTFLAGS ?=|^cargo ?\(\)`,
	},
	Toolchain: Toolchain{
		Caches:      []Cache{{"CARGO_HOME", "cargo"}},
		CAVariables: []string{"CARGO_HTTP_CAINFO"},
		Homes:       []Home{{"rustup", "RUSTUP_HOME", ".rustup"}},
	},
}
