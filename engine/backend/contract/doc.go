// Package contract holds the one test suite that every backend must pass. It always runs on SQLite, and on a live
// server when SQLTOAI_TEST_SERVER holds a connection string. See docs/testing.md.
package contract
