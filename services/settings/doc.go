// Package settings says what a channel is, and reads the two ways of describing one.
//
// channel.go has the settings. file.go reads the YAML file, which is trusted with local paths and secrets from the
// environment; fleet.go has its keys for replicas. change.go reads the API's JSON, which is trusted with neither.
package settings
