package paths

import "strconv"

// Variants is the address of a same schema rule's variants.
func Variants(ruleID int64) string { return Rule(ruleID, "variants") }

// Variant lists the tables that have the same variant as one table.
func Variant(ruleID, tableID int64) string {
	return Rule(ruleID, "variants", strconv.FormatInt(tableID, 10))
}
