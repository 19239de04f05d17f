// Package learn teaches a dictionary from subtitled video, and keeps only what does no harm on video that it held back.
// The rules that find words in the signing are in translator/learn.
//
// learn.go runs the steps in order. poses.go tracks each video once and keeps its poses, so that a run can resume, and
// reader.go reads them as a channel would. holdback.go chooses the video that is not learnt from, lesson.go turns what
// was found into examples and names, and trial.go scores a copy of the dictionary with them and without.
// verdict.go says whether they did harm, and which.
package learn
