"""The slow imports, which the processes of `support.run_cli` inherit."""

import accelerate  # noqa: F401
import adapters.models.bert  # noqa: F401
import torch._dynamo  # noqa: F401
import transformers.models.auto.modeling_auto
import transformers.models.bert.modeling_bert  # noqa: F401

import treeling.jobs.train  # noqa: F401
