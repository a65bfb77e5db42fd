// Package run holds Colony's vocabulary and its decisions, and does no I/O.
//
// A [Change] is an issue or a pull request. A [Run] is one piece
// of work on a change. It collects evidence in its [Work], and its flow, a
// table of stages, looks at that evidence to say what is still missing. A phase
// supplies the missing piece as an [Outcome]; a person intervenes through the
// methods in control.go. Either way the result is a [Move], which the store
// commits in one transaction.
package run
