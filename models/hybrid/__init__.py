"""The shipped kind of model, a CNN-BiLSTM on word vectors: its Keras form, and the faster form that is served."""
