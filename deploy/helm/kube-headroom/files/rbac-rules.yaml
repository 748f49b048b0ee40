- apiGroups: ['']
  resources: [nodes, pods]
  verbs: [list, watch]
