// Package overlay draws what signwire saw onto a copy of a video: everyone found, the chosen signer, the
// signer's skeleton, and the letters as they were read.
//
// Poses can lag their frames by seconds, so a Recording keeps them while a file is captioned, and Write decodes
// the file a second time. [Burn] makes a copy for viewers in the same way, with the captions below the picture.
package overlay
