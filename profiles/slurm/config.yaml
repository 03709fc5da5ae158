# snakemake --profile profiles/slurm: each job goes to Slurm with its rule's threads and memory.
executor: slurm
jobs: 32
latency-wait: 30 # seconds for a file to show on a shared file system
default-resources:
  runtime: 60 # minutes; add slurm_partition and slurm_account here if your cluster needs them
