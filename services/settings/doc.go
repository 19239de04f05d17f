// Package settings declares every setting of a channel and of a process, and reads them from wherever they are given.
//
// channel.go and process.go hold the declarations: a field, and one [Setting] that names its key, flag and variable and
// gives its line in the manual. value.go has the kinds of value that a setting can take.
//
// Three readers follow the declarations. flags.go reads flags and variables. file.go reads the YAML file, which is
// trusted with local paths and with secrets from the environment. change.go reads the API's JSON, which is trusted with
// neither.
package settings
