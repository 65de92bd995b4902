"""One short scene for each rule, played through the public interface."""
