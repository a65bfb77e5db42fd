package store

// Tables are those that CopyTo copies.
var Tables = tables
