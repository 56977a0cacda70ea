package config

type ruleFile struct{}
