apiVersion: v2
name: croupier
description: Lobbies and table engines for turn-based online games
type: application
version: 0.2.0
appVersion: 0.2.0
# gRPC probes and unhealthyPodEvictionPolicy are on by default from here.
kubeVersion: ">=1.27.0-0"
