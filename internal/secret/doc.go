// Package secret keeps the passwords in addresses out of messages and out of the process list.
package secret
