package engine

type ownerDescriptions struct{}
