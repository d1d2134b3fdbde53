// Package syntax turns HiveQL text into syntax trees.
//
// [Split] cuts a script into commands, and [Parse] reads one SQL statement. The parser is
// hand-written descent with precedence climbing; its cost is linear in the text. It accepts
// generously and leaves names, types and most of Hive's refusals to package bind.
//
// Identifiers in a tree are unquoted and, but for the fields of types, lower-cased, and string literals are unescaped.
// Lists that grow long in generated SQL (IN, AND, OR, UNION ALL) are flat, so the depth of a
// tree stays within [MaxDepth].
package syntax
