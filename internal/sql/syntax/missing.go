package syntax

import "strings"

// refuseMissing fails, and says what to do instead, if the next word starts a part of HiveQL that we lack.
func (p *parser) refuseMissing() {
	t := p.peek(0)
	if t.kind != wordToken {
		return
	}
	var instead string
	switch t.text {
	case "update", "delete", "merge":
		instead = "it needs a transactional table; rewrite the table or partition with INSERT OVERWRITE"
	case "compact", "compactions", "transactions":
		instead = "it needs a transactional table"
	case "start", "commit", "rollback", "abort":
		instead = "each statement commits by itself"
	case "grant", "revoke", "role", "roles":
		instead = "the file system's permissions control access"
	case "export", "import", "repl":
		instead = "copy the files and use CREATE EXTERNAL TABLE"
	case "lock", "unlock":
		instead = "statements take the locks that they need"
	case "materialized":
		instead = "use CREATE TABLE … AS SELECT or a plain view"
	case "archive", "unarchive":
		instead = "use CONCATENATE to have fewer files"
	case "index", "indexes":
		instead = "Hive 3 dropped indexes too; ORC and Parquet files have their own"
	case "connector", "scheduled", "resource":
		instead = "it needs a Hive server"
	default:
		return
	}
	fail(p.pos(), "%s is not supported: %s", strings.ToUpper(t.text), instead)
}
