package proof

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

type strength int

const (
	vacuous  strength = iota // cannot fail
	plumbing                 // only that a step gave no error
	loose                    // only that there is a result of some kind
	exact
)

type assertion struct {
	code     code // the call, or the condition under which the test fails
	text     string
	strength strength
	guard    code // the if that it depends on
}

var (
	// failCall fails the test outright, so that the assertion is the condition around it.
	failCall   = regexp.MustCompile(`^((t|tb|b|f|\w+T|tt|subt)\.(Errorf?|Fatalf?|Fail|FailNow)|(self|pytest|assert|t)\.fail|fail|panic!|unreachable!|AssertionError|throw)$`)
	assertCall = regexp.MustCompile(`^((assert|require|is|qt|chai|expect|sinon\.assert|np\.testing)\.\w+(\.\w+)?|([\w.:]+[.:])?(debug_|prop_)?assert\w*!?|expect|Expect|expectTypeOf|` +
		`c\.(Assert|Check)|pytest\.(raises|warns)|(s|suite)\.(Equal\w*|True|False|Nil|NotNil|Error\w*|NoError|Len|Contains)|` +
		`t\.(is|not|ok|notOk|true|false|truthy|falsy|same|match|like|\w*[eE]quals?|throws\w*|rejects|snapshot)|(deepS|s)trictEqual|deepEqual)$`)
	helperCall = regexp.MustCompile(`^(self\.)?_?(assert|expect|check|verify|ensure|should|eq)\w*!?$`)

	plumbingCheck = regexp.MustCompile(`^(err != nil|\w+\.(NoError|Nil|ifError)\((t, )?err\))$`)
	looseCheck    = regexp.MustCompile(`toBeDefined|toBeInTheDocument|toBeTruthy|not\.toBe(Null|Undefined)|not\.toThrow|toThrow\(\)|toBeInstanceOf|expect\.any|typeof |isinstance|isArray|` +
		`assert_called(_once)?\(\)|toHaveBeenCalled\(\)|IsNotNone|IsInstance|NotNil|NotEmpty|NotZero|NotPanics|is_ok|is_some|is_err|is_finite|! ?[\w.]+\.is_empty|is not None|!==? (null|undefined|None)|(?i:greater|less)|` +
		`[<>]=? -?[01](\.0)?\b|[rR]aises\((Base)?Exception\)|(^|; )[\w.()]+ == (nil|""|0)$|^(assert(True|!|\.ok)?) ?\(?[\w.]+\)?$`)
	constants = setOf("true false True False nil null None undefined t not")
)

// assertion records the assertion that starts at i, if any, and returns its end.
func (w *walker) assertion(s code, i int, at place) int {
	name, end := s.callee(i)
	arguments := s.inside(end)
	isCall := oneOf(s.at(end), "(", "[", "{") && s[end].span > 0
	alone := i == 0 || i == 1 && oneOf(s.at(0), "await", "return")
	switch {
	case w.language == python && name == "assert":
		condition := s[i+1:]
		if comma := condition.find(","); comma >= 0 {
			condition = condition[:comma]
		}
		w.record(s[i:i+1+len(condition)], condition, at)
		return len(s)
	case failCall.MatchString(name) && (isCall || name == "throw" && at.guard != nil):
		if condition := at.header; len(condition) > 1 && !oneOf(condition.at(0), "func", "function", "(", "for") {
			if at.guard = nil; !w.failing[&condition[0]] {
				w.failing[&condition[0]] = true
				w.record(condition[1:].bare(), nil, at)
			}
		} else {
			w.record(s[i:end], nil, at)
		}
	case !isCall || oneOf(s.at(i-1), "def", "fn", "function") || oneOf(name, "assert.New", "require.New", "is.New", "expect.any", "expect.assertions"):
		return i
	case assertCall.MatchString(name),
		alone && (helperCall.MatchString(name) || w.helpers[strings.Trim(strings.TrimPrefix(name, "self."), "!")]),
		alone && w.language == golang && arguments.at(0) == "t" && len(arguments.split(",")) > 2:
		whole := s[i:s.chain(i)]
		if last := whole.lastGroup("("); i+last > end {
			arguments = slices.Concat(arguments, code{{text: ","}}, whole.inside(last))
		}
		w.record(whole, arguments, at)
	default:
		return i
	}
	return s.chain(i)
}

// record takes an assertion's operands too, unless it is a condition for failing.
func (w *walker) record(c, operands code, at place) {
	a := assertion{code: c, text: c.String(), strength: exact, guard: at.guard}
	switch {
	case at.dead || w.cannotFail(c, operands):
		a.strength = vacuous
	case plumbingCheck.MatchString(a.text):
		a.strength = plumbing
	case looseCheck.MatchString(c.brief()) && !strings.HasSuffix(a.text, "err == nil"):
		a.strength = loose
	}
	w.assertions = append(w.assertions, a)
}

func (w *walker) cannotFail(c, operands code) bool {
	if operands == nil {
		comparison := c.find("Diff", "DeepEqual", "Equal")
		return w.comparesWithItself(c.split("!=", "!==")) || comparison >= 0 && w.comparesWithItself(c.inside(comparison+1).split(","))
	}
	parts := only(operands.bare().split(","), func(part code) bool { return part.String() != "t" })
	if len(parts) == 0 {
		return false
	}
	name, _ := c.callee(0)
	// A helper, or a bare expect(), may do anything with its arguments; a mock's assert_called_with checks the mock.
	if !assertCall.MatchString(name) || name == "expect" && len(c) <= len(operands)+3 || strings.Contains(name, ".assert_") {
		return false
	}
	isConstant := !slices.ContainsFunc(operands, func(t token) bool { return t.kind == word && !constants[t.text] || strings.Contains(t.text, "{") })
	alternatives := parts[0].split("||", "or")
	hasWayOut := len(alternatives) > 1 && slices.ContainsFunc(alternatives, func(a code) bool { return oneOf(a.brief(), "true", "True") })
	matchesAnything := parts[0].at(0) == "matches" && strings.HasSuffix(parts[0].brief(), ", _)")
	return isConstant || hasWayOut || matchesAnything || w.comparesWithItself(parts) || w.comparesWithItself(parts[0].split("==", "===", "is"))
}

func (w *walker) comparesWithItself(sides []code) bool {
	if len(sides) < 2 {
		return false
	}
	left, right := sides[0].String(), sides[1].String()
	return cmp.Or(w.aliases[left], left) == cmp.Or(w.aliases[right], right)
}
