package checks

import (
	"slices"
	"strings"
)

// sameDefaultCollation reports whether two collations are each some release's default for one character set.
// A dump names no collation that is the default, so its columns get that of the server which loads it.
func sameDefaultCollation(a, b string) bool {
	setA, restA, _ := strings.Cut(withoutMB3(a), "_")
	setB, restB, _ := strings.Cut(withoutMB3(b), "_")
	defaults := []string{"general_ci", "0900_ai_ci", "uca1400_ai_ci"}
	return setA == setB && slices.Contains(defaults, restA) && slices.Contains(defaults, restB)
}

func (t token) isUTF8() bool { return t.is("utf8") || t.is("utf8mb4") }

// withoutSessionConversions drops what the server adds for the character set of the session that
// sent the SQL: that of a cast to char, and convert(… using utf8mb4) where it meets another.
func (list tokens) withoutSessionConversions() tokens {
	dropped := map[int]bool{}
	for i, t := range list {
		if t.is("charset") && list.at(i+1).isUTF8() && list.at(i+2).is(")") {
			dropped[i], dropped[i+1] = true, true
		}
		if !t.is("convert") || !list.at(i+1).is("(") {
			continue
		}
		if end := list.closing(i + 1); list.at(end-2).is("using") && list.at(end-1).isUTF8() {
			dropped[i], dropped[i+1], dropped[end-2], dropped[end-1], dropped[end] = true, true, true, true, true
		}
	}
	var kept tokens
	for i, t := range list {
		if !dropped[i] {
			kept = append(kept, t)
		}
	}
	return kept
}

// withOlderTruthTests undoes how MySQL 8 prints conditions: (0 <> a) for a, (0 = a) for NOT a,
// and exists(…) is false for NOT EXISTS.
func (list tokens) withOlderTruthTests() (kept tokens) {
	for i := 0; i < len(list); i++ {
		isZero := list.at(i-1).is("(") && list[i].kind == valueToken && list[i].text == "0"
		switch {
		case isZero && list.at(i+1).is("<") && list.at(i+2).is(">"):
			i += 2
		case isZero && list.at(i+1).is("="), list[i].is("is") && list.at(i+1).is("false"):
			kept = append(kept, token{kind: wordToken, text: "not"})
			i++
		default:
			kept = append(kept, list[i])
		}
	}
	return kept
}
