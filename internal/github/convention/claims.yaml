# The ways in which a pull request template's checkbox can say something that Colony checks.
# Each is a regular expression for a whole claim, in lower case and without filler words. Every word must be
# accounted for, so that a negation, an attestation or a command that Colony may not have run leaves its box alone.
terms:
  passes: ( (pass(es|ed|ing)?|succeeds?|green|clean|successful))
  writes: (add(ed)?|includes?|included|wrote|written|updated?|changed|made changes to|added (or|and) updated|added/updated|updated/added|updated or added)
  tests: (unit |automated |regression )?tests?( suite| cases)?
  docs: (docs|documentation)
  linter: (lint|linting|linters?)( checks?)?
  types: (type ?check(s|ing|er)?)
  log: (changelog|change log)(\.md)?( entry)?

# Words that add no claim.
filler:
  - (if|as|where|when) (necessary|needed|applicable|appropriate|relevant|required)
  - ((for|with|to cover|covering|that cover|related to) )?(my|the|these|this) changes?( made)?
  - pull request
  - i|have|been|is|are|was|were|the|an?|my|all|each|every|this|pr|code
  - locally|still|successfully|relevant|corresponding|necessary|accordingly
  - has been

# Facts.claims says when each is true.
claims:
  tests pass:
    - (existing )?$tests$passes
    - passes (existing )?$tests
    - r[au]n $tests and they pass
  new tests pass:
    - new (and existing )?$tests$passes
    - existing and new $tests$passes
  lint passes:
    - $linter$passes
    - passes $linter
  build passes:
    - build$passes
    - (project )?(builds|compiles)
  types pass:
    - $types$passes
    - passes $types
  tests added:
    - $writes (new )?$tests( that (prove fix effective or that feature works|fails? (without|before)( fix)?))?
    - (new )?$tests $writes
  changelog changed:
    - $writes (entry (to|in) )?$log
    - $log $writes
  docs changed:
    - $writes $docs
    - $docs (added|updated|added (or|and) updated|added/updated)
  signed off:
    - commits? signed.off( dco)?
    - signed.off( on)? commits?( dco)?
    - commits? (has|includes?|contains?) (dco )?(signed-off-by|sign.?off)( line| trailer)?
  title conforms:
    - title (follows|uses|matches|conforms to) conventional commits?( (format|spec|specification|style))?
    - title (follows|uses|matches|conforms to) (commit |naming )?conventions?
